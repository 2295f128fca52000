"""The sync: a producer, a consumer, and the rounds that they hold over the bus."""
