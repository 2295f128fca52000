"""`gate scan`: reading a list of columns (`listing`) and rating it (`report`)."""
