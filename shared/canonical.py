"""One byte form for a JSON value (RFC 8785), so that anyone can recompute a hash."""

import hashlib
import json
import re
from contextlib import suppress
from typing import Any

import orjson
import rfc8785

from shared.refusal import Refusal

# Besides floats, orjson differs from RFC 8785 in how it sorts astral characters.
_ASTRAL = re.compile(b"[\xf0-\xf4]")
_WITH_FLOATS_AS_TEXT = json.JSONDecoder(parse_float=str)


def canonical(value: Any) -> bytes:
    try:
        return _if_plain(value) or rfc8785.dumps(value)
    except rfc8785.CanonicalizationError as error:
        raise inexact(error) from None


def _if_plain(value: Any) -> bytes | None:
    """The same bytes from orjson. Every call and every page of offers is hashed at both ends."""
    with suppress(TypeError, ValueError):
        raw = orjson.dumps(value, option=orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER)
        # A float comes back as text, and so does what is not JSON at all, so neither compares equal.
        if (raw.isascii() or not _ASTRAL.search(raw)) and _WITH_FLOATS_AS_TEXT.decode(raw.decode()) == value:
            return raw
    return None


def inexact(error: Exception) -> Refusal:
    message = f"A value has no exact JSON form: {error}."
    return Refusal("invalid_input", message, "Use whole numbers below 2^53 and valid text.")


def sha256(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()


def digest(value: Any) -> str:
    return sha256(canonical(value))
