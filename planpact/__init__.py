"""Planpact from another program. See docs/embedding.md."""

from planpact.client import Client, Workspace
from planpact.refusal import Refusal

__all__ = ["Client", "Refusal", "Workspace"]
