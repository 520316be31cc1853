"""Graphs, edits, proofs, simulation and journalled state. Nothing here does I/O."""
