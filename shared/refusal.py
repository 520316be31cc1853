"""The sites raise the very class that the client does."""

from planpact.refusal import Refusal

__all__ = ["Refusal"]
