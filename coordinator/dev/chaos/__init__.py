"""A seeded simulation of the coordinator and the provider kit under every kind of trouble at once."""
