"""gate keeps personal data away from AI agents, by code and never by prompt."""

__version__ = "0.2.0"
