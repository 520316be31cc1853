"""Proof that the owner, and not an agent, made a decision."""
