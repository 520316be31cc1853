"""One byte form for a JSON value (RFC 8785), so that anyone can recompute a hash."""

import hashlib
import json
import re
from contextlib import suppress
from typing import Any

import rfc8785

from shared.refusal import Refusal

# Besides floats, `json` differs from RFC 8785 in taking long integers and in sorting astral characters.
_ASTRAL_OR_LONG = re.compile("[\U00010000-\U0010ffff]|[0-9]{16}")


def canonical(value: Any) -> bytes:
    try:
        return _if_plain(value) or rfc8785.dumps(value)
    except rfc8785.CanonicalizationError as error:
        raise inexact(error) from None


def _if_plain(value: Any) -> bytes | None:
    """The same bytes from `json`'s encoder in C. Every page of offers is hashed at both ends."""
    with suppress(TypeError, ValueError):
        text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
        # A float comes back as text, and so does a key that was not text, so neither compares equal.
        if not _ASTRAL_OR_LONG.search(text) and json.loads(text, parse_float=str) == value:
            return text.encode()
    return None


def inexact(error: Exception) -> Refusal:
    message = f"A value has no exact JSON form: {error}."
    return Refusal("invalid_input", message, "Use whole numbers below 2^53 and valid text.")


def sha256(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()


def digest(value: Any) -> str:
    return sha256(canonical(value))
