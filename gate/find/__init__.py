"""Where the personal values are in a text. Nothing here edits it."""
