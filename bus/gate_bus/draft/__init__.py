"""Drafting a policy from what a database holds."""
