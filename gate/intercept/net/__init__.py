"""The net under every tool: a result passes through here on its way from the harness to the model."""
