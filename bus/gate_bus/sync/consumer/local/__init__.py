"""What the target holds of its own: testers' rows, and columns that the source lacks."""
