"""`gate copy`: the producer, the consumer and the audit in one command."""
