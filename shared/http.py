"""JSON over HTTP with a deadline and a size limit, because the other side may be anything.

libcurl bounds the whole exchange, however slowly the other side drips, and does it outside the GIL.
"""

import json
import os
import threading
from collections import defaultdict, deque
from collections.abc import Mapping
from typing import NamedTuple, cast

import pycurl

CONNECT_SECONDS = 2.0
IDLE_CONNECTIONS = 64

# A handle keeps its connection open, so each host has its own spare handles.
_idle: defaultdict[str, deque[pycurl.Curl]] = defaultdict(lambda: deque(maxlen=IDLE_CONNECTIONS))


class Unreachable(Exception):
    """No complete answer came back. The request may or may not have been carried out."""


class TimedOut(Unreachable):
    pass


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
    """POST `body` as JSON, or GET without one. Only the given address is trusted: no redirect, no proxy."""
    lines = [f"{name}: {value}" for name, value in (headers or {}).items()]
    if not (url.isascii() and all(text.isprintable() for text in (url, *lines))):
        raise Unreachable("the address or a header holds a character that HTTP does not allow")
    spare = _idle[url.partition("://")[2].partition("/")[0]]
    try:
        curl = spare.pop()
    except IndexError:
        curl = _new_handle()
    curl.setopt(pycurl.URL, url)
    curl.setopt(
        pycurl.HTTPHEADER, ["Content-Type: application/json", "Expect:", *(x.encode() for x in lines)]
    )
    curl.setopt(pycurl.TIMEOUT_MS, int(seconds * 1000))
    curl.setopt(pycurl.MAXFILESIZE_LARGE, max_bytes)
    # Python notices Ctrl-C only while its own code runs, which the progress callback gives it a chance to.
    curl.setopt(pycurl.NOPROGRESS, threading.current_thread() is not threading.main_thread())
    if body is None:
        curl.setopt(pycurl.HTTPGET, True)
    else:
        curl.setopt(pycurl.POSTFIELDS, json.dumps(body))
    try:
        received = curl.perform_rb()
    except pycurl.error as error:
        code, detail = cast(tuple[int, str], error.args)
        if code == pycurl.E_OPERATION_TIMEDOUT:
            raise TimedOut(f"no answer within {seconds:g} s") from error
        causes = {
            pycurl.E_COULDNT_CONNECT: "nothing is listening there",
            pycurl.E_FILESIZE_EXCEEDED: f"the answer ran past {max_bytes:,} bytes",
        }
        raise Unreachable(causes.get(code, f"the connection failed ({detail!r:.150})")) from error
    response = Response(
        curl.getinfo(pycurl.RESPONSE_CODE), received, curl.getinfo(pycurl.RETRY_AFTER) or None
    )
    spare.append(curl)
    return response


def _new_handle() -> pycurl.Curl:
    curl = pycurl.Curl()
    curl.setopt(pycurl.NOSIGNAL, True)
    curl.setopt(pycurl.XFERINFOFUNCTION, lambda *progress: None)
    curl.setopt(pycurl.PROXY, "")
    curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
    curl.setopt(pycurl.CONNECTTIMEOUT_MS, int(CONNECT_SECONDS * 1000))
    if authorities := os.environ.get("SSL_CERT_FILE"):
        curl.setopt(pycurl.CAINFO, authorities)
    return curl
