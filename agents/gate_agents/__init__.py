"""The two parties on the bus, and the agents that can play them."""
