"""JSON over HTTP with a deadline and a size limit, because the other side may be anything."""

import json
import time
from collections.abc import Mapping
from typing import NamedTuple

import urllib3

CONNECT_SECONDS = 2.0
_pools = urllib3.PoolManager(num_pools=64, maxsize=128, retries=False)


class Unreachable(Exception):
    """No complete answer came back. The request may or may not have been carried out."""


class Response(NamedTuple):
    status: int
    body: bytes
    retry_after: float | None = None


def fetch(
    url: str,
    body: object = None,
    *,
    seconds: float,
    max_bytes: int,
    headers: Mapping[str, str] | None = None,
) -> Response:
    """POST `body` as JSON, or GET without one. Only the given address is trusted, so no redirects."""
    deadline = time.monotonic() + seconds
    try:
        response = _pools.urlopen(
            "GET" if body is None else "POST",
            url,
            body=None if body is None else json.dumps(body).encode(),
            headers={"Content-Type": "application/json", **(headers or {})},
            timeout=urllib3.Timeout(connect=min(seconds, CONNECT_SECONDS), read=seconds),
            redirect=False,
            preload_content=False,
            decode_content=False,
        )
        received = bytearray()
        while chunk := response.read1(65536):
            received += chunk
            if len(received) > max_bytes or time.monotonic() > deadline:
                response.close()
                raise Unreachable(f"the answer ran past {max_bytes:,} bytes or {seconds:g} s")
        response.release_conn()
    except urllib3.exceptions.NewConnectionError as error:
        raise Unreachable("nothing is listening there") from error
    except urllib3.exceptions.TimeoutError as error:
        raise Unreachable(f"no answer within {seconds:g} s") from error
    except urllib3.exceptions.HTTPError as error:
        raise Unreachable(f"the connection failed ({type(error).__name__})") from error
    return Response(response.status, bytes(received), _retry_after(response))


def _retry_after(response: urllib3.BaseHTTPResponse) -> float | None:
    try:
        return urllib3.Retry.DEFAULT.get_retry_after(response)
    except urllib3.exceptions.InvalidHeader:
        return None
