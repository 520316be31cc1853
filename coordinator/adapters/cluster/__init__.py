"""Temporal runs the same driver and the same sweep on several machines. Needs the `cluster` extra."""
