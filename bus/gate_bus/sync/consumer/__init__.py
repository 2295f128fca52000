"""The untrusted side: it sees only the bus and the target."""
