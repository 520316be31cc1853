"""Planpact against its peers, measured in one run."""
