"""Planpact from another program. See docs/embedding.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from planpact.refusal import Refusal

if TYPE_CHECKING:
    from planpact.client import Client, Workspace
else:

    def __getattr__(name):
        """Everything raises `Refusal`, so importing it must not load libcurl."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("planpact.client"), name)


__all__ = ["Client", "Refusal", "Workspace"]
