"""Spare libcurl handles, each of which keeps a connection open. They are few, and not kept for long."""

import os
import threading
import time
from typing import NamedTuple

import pycurl

IDLE_SECONDS = 20.0
MOST_IDLE = 128
# A handle takes up to three descriptors, and most must be left for calls, pages and databases.
DESCRIPTORS_PER_IDLE = 12


class _Spare(NamedTuple):
    host: str
    curl: pycurl.Curl
    since: float


class IdleConnections:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._spares: list[_Spare] = []
        self._closer: threading.Thread | None = None

    def take(self, host: str) -> pycurl.Curl | None:
        with self._lock:
            for index in range(len(self._spares) - 1, -1, -1):
                if self._spares[index].host == host:
                    return self._spares.pop(index).curl
        return None

    def put(self, host: str, curl: pycurl.Curl) -> None:
        allowed = os.sysconf("SC_OPEN_MAX") // DESCRIPTORS_PER_IDLE if os.name == "posix" else MOST_IDLE
        with self._lock:
            self._spares.append(_Spare(host, curl, time.monotonic()))
            while len(self._spares) > min(max(allowed, 1), MOST_IDLE):
                self._spares.pop(0).curl.close()
            if not (self._closer and self._closer.is_alive()):
                self._closer = threading.Thread(target=self._close_expired, daemon=True)
                self._closer.start()

    def _close_expired(self) -> None:
        while True:
            time.sleep(IDLE_SECONDS / 4)
            with self._lock:
                while self._spares and self._spares[0].since + IDLE_SECONDS <= time.monotonic():
                    self._spares.pop(0).curl.close()
