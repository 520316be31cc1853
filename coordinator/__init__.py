"""Assembles one plan across providers, gets it approved and carries it out."""
