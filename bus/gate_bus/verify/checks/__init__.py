"""The checks that a strand is put to. Each adds what it sees to a tally."""
