"""Reading and masking in several processes, all in the round's one snapshot."""
