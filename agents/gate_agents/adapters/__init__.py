"""Thin ways to put the dispatcher in front of a model: Pi, MCP and a loop of our own."""
