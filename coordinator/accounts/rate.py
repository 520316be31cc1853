"""How often one token may call. Each server counts for itself, so that a call costs no write."""

import math
import threading
from collections import Counter
from collections.abc import Hashable

from shared.refusal import Refusal
from shared.times import Clock

CALLS_A_MINUTE = 6000
SHARERS = 10
"""A token of the data folder serves every command on the machine, so it gets this many times as much."""


class Rate:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._minute = 0.0
        self._calls = Counter[Hashable]()
        self._lock = threading.Lock()

    def count(self, token: Hashable, *, is_shared: bool = False) -> None:
        most = CALLS_A_MINUTE * (SHARERS if is_shared else 1)
        minute, second = divmod(self._clock().timestamp(), 60)
        with self._lock:
            if minute != self._minute:
                self._minute, self._calls = minute, Counter()
            self._calls[token] += 1
            if self._calls[token] <= most:
                return
        wait = math.ceil(60 - second)
        message = f"This token has made its {most:,} calls for this minute."
        raise Refusal("rate_limited", message, f"Try again in {wait} s.", {"retry_after": wait})
