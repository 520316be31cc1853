"""The outside world: providers and the cluster."""
