"""Tests a provider against the protocol, over the wire and nothing else."""
