"""The doors that tool output passes through: the hook, the command runner and the MCP proxy."""
