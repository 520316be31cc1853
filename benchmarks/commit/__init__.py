"""Commits: Planpact beside DBOS and Temporal."""
