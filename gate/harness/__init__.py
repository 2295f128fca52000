"""What gate knows about each harness: its replies, its settings files and how to edit them."""
