"""Finding personal data, by the name of a column (`names`) and by the look of a value (`values`)."""
