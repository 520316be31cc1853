"""Temporal runs the same driver and sweep for what replicas leave unsettled. Needs the `cluster` extra."""
