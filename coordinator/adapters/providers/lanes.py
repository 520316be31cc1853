"""Threads for calls to providers. Each provider has its own, so one that hangs can use up no other's."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache

Lanes = Callable[[str], Executor]
"""Gives a provider's executor, by the provider's name."""

REF_CALLS_AT_ONCE = 64
# Searches are the heavy calls. Queued here, they leave a small provider room to answer a confirm.
SEARCHES_AT_ONCE = 8


def lanes(width: int) -> Lanes:
    return cache(lambda name: ThreadPoolExecutor(width, name))
