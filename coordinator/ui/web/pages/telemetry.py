"""Counts the calls that each workspace has had since this process started."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from shared.tools.dispatch import Caller

MOST_WORKSPACES = 256
# Assumptions, not measurements. The page says so beside the estimate.
CLICKS_PER_CALL = 2
CLICKS_PER_BOOKING = 6


class Usage(NamedTuple):
    agent_calls: int = 0
    person_calls: int = 0
    received: int = 0
    sent: int = 0
    largest: int = 0

    def clicks_saved(self, bookings: int) -> int:
        return max(0, CLICKS_PER_CALL * self.agent_calls + CLICKS_PER_BOOKING * bookings - self.person_calls)

    @property
    def assumption(self) -> str:
        return f"{CLICKS_PER_BOOKING} clicks a booking and {CLICKS_PER_CALL} an agent’s call, less your own"


class Telemetry:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._usage: OrderedDict[str, Usage] = OrderedDict()

    def of(self, workspace: str) -> Usage:
        with self._lock:
            return self._usage.get(workspace, Usage())

    def record(self, workspace: str, *, tool: str, caller: Caller, received: int, sent: int) -> None:
        with self._lock:
            so_far = self._usage.pop(workspace, Usage())
            self._usage[workspace] = Usage(
                so_far.agent_calls + (caller.actor == "agent"),
                so_far.person_calls + (caller.actor == "human"),
                so_far.received + received,
                so_far.sent + sent,
                max(so_far.largest, sent),
            )
            if len(self._usage) > MOST_WORKSPACES:
                self._usage.popitem(last=False)
