"""The append-only, hash-chained journal and the state derived from it."""
