"""One byte form for a JSON value (RFC 8785), so that anyone can recompute a hash."""

import hashlib
from typing import Any

import rfc8785

from shared.refusal import Refusal


def canonical(value: Any) -> bytes:
    try:
        return rfc8785.dumps(value)
    except rfc8785.CanonicalizationError as error:
        raise inexact(error) from None


def inexact(error: Exception) -> Refusal:
    message = f"A value has no exact JSON form: {error}."
    return Refusal("invalid_input", message, "Use whole numbers below 2^53 and valid text.")


def sha256(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()


def digest(value: Any) -> str:
    return sha256(canonical(value))
