"""JSON over HTTP with a deadline and a size limit, because the other side may be anything.

libcurl bounds the whole exchange, however slowly the other side drips, and does it outside the GIL.
"""

import json
import os
import threading
from collections.abc import Callable, Mapping
from ipaddress import ip_address
from typing import NamedTuple, cast
from urllib.parse import urlsplit

import pycurl

from planpact.connections import IdleConnections

# For DNS, TCP and TLS. A resolver tries again after 5 s, so one lost packet must not use it up.
CONNECT_SECONDS = 8.0

_idle = IdleConnections()


class Unreachable(Exception):
    """No complete answer came back. The request may or may not have been carried out."""


class TimedOut(Unreachable):
    pass


class NotSent(Unreachable):
    """It certainly was not carried out."""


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
    method: str | None = None,
    once: bool = False,
    on_piece: Callable[[bytes], None] | None = None,
) -> Response:
    """POST `body` as JSON, or GET without one. Only the given address is trusted: it follows no redirect.

    Bytes are sent as they are, and `headers` gives their type.
    When a kept connection dies unanswered, libcurl sends the request again. `once` rules that out.
    `on_piece` gets the answer as it comes, in place of the response's `body`.
    """
    lines = [f"{name}: {value}" for name, value in (headers or {}).items()]
    if not (url.isascii() and all(text.isprintable() for text in (url, *lines))):
        raise NotSent("the address or a header holds a character that HTTP does not allow")
    host = "/".join(url.split("/", 3)[:3])
    if (curl := _idle.take(host)) is None:
        curl = _new_handle(url)
        seconds += 0 if is_loopback(url) else CONNECT_SECONDS
    curl.setopt(pycurl.URL, url)
    curl.setopt(pycurl.FRESH_CONNECT, once)
    usual = [] if isinstance(body, bytes) else ["Content-Type: application/json"]
    curl.setopt(pycurl.HTTPHEADER, [*usual, "Expect:", *(x.encode() for x in lines)])
    curl.setopt(pycurl.TIMEOUT_MS, int(seconds * 1000))
    curl.setopt(pycurl.MAXFILESIZE_LARGE, max_bytes)
    # Python notices Ctrl-C only while its own code runs, which the progress callback gives it a chance to.
    curl.setopt(pycurl.NOPROGRESS, threading.current_thread() is not threading.main_thread())
    curl.setopt(pycurl.CUSTOMREQUEST, method or ("GET" if body is None else "POST"))
    if body is None:
        curl.setopt(pycurl.HTTPGET, True)
    else:
        curl.setopt(pycurl.POSTFIELDS, body if isinstance(body, bytes) else json.dumps(body))
    pieces: list[bytes] = []
    curl.setopt(pycurl.WRITEFUNCTION, on_piece or pieces.append)
    try:
        curl.perform()
    except pycurl.error as error:
        took = min(curl.getinfo(pycurl.TOTAL_TIME), seconds)
        curl.close()
        code, detail = cast(tuple[int, str], error.args)
        if code == pycurl.E_OPERATION_TIMEDOUT:
            raise TimedOut(f"no answer within {round(took, 1):g} s") from error
        causes = {
            pycurl.E_COULDNT_CONNECT: "nothing is listening there",
            pycurl.E_FILESIZE_EXCEEDED: f"the answer ran past {max_bytes:,} bytes",
        }
        is_unsent = once and code in (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_HOST)
        raise (NotSent if is_unsent else Unreachable)(
            causes.get(code, f"the connection failed ({detail!r:.150})")
        ) from error
    response = Response(
        curl.getinfo(pycurl.RESPONSE_CODE), b"".join(pieces), curl.getinfo(pycurl.RETRY_AFTER) or None
    )
    _idle.put(host, curl)
    return response


def _new_handle(url: str) -> pycurl.Curl:
    curl = pycurl.Curl()
    curl.setopt(pycurl.NOSIGNAL, True)
    curl.setopt(pycurl.XFERINFOFUNCTION, lambda *progress: None)
    curl.setopt(pycurl.PROXY, _proxy_for(url))
    curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
    curl.setopt(pycurl.CONNECTTIMEOUT_MS, int(CONNECT_SECONDS * 1000))
    if authorities := os.environ.get("SSL_CERT_FILE"):
        curl.setopt(pycurl.CAINFO, authorities)
    return curl


def _proxy_for(url: str) -> str:
    """libcurl goes on to apply `no_proxy` itself."""
    if is_loopback(url):
        return ""
    from urllib.request import getproxies  # Slow to import, and most commands stay on loopback.

    proxies = getproxies()
    return proxies.get(url.partition(":")[0].lower()) or proxies.get("all", "")


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host.rpartition(".")[2] == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
