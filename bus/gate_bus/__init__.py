"""The mailbox, its messages and the wire audit."""
