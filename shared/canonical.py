"""One byte form for a JSON value (RFC 8785), so that anyone can recompute a hash."""

import hashlib
import json
import re
from contextlib import suppress
from typing import Any

import orjson
import rfc8785

from shared.refusal import Refusal

# Besides some floats, orjson differs from RFC 8785 in how it sorts astral characters.
_ASTRAL = re.compile(b"[\xf0-\xf4]")


def _if_agreed(written: str) -> float | str:
    """All write a fraction such as a latitude alike. They differ over exponents and a final `.0`."""
    is_alike = "e" not in written and not written.endswith(".0") and repr(float(written)) == written
    return float(written) if is_alike else written


_READER = json.JSONDecoder(parse_float=_if_agreed)


def canonical(value: Any) -> bytes:
    try:
        return _if_plain(value) or rfc8785.dumps(value)
    except rfc8785.CanonicalizationError as error:
        raise inexact(error) from None


def _if_plain(value: Any) -> bytes | None:
    """The same bytes from orjson. Every call and every page of offers is hashed at both ends."""
    with suppress(TypeError, ValueError):
        raw = orjson.dumps(value, option=orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER)
        # Any other float comes back as text, and so does what is not JSON at all, so neither compares equal.
        if (raw.isascii() or not _ASTRAL.search(raw)) and _READER.decode(raw.decode()) == value:
            return raw
    return None


def inexact(error: Exception) -> Refusal:
    message = f"A value has no exact JSON form: {error}."
    return Refusal("invalid_input", message, "Use whole numbers below 2^53 and valid text.")


def sha256(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()


def digest(value: Any) -> str:
    return sha256(canonical(value))
