"""The commands of the producer, the consumer and their agents."""
