"""Carries out what the journal says is owed."""
