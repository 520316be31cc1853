"""Which fault is armed in a sandbox, and which calls a fault has struck."""

import sqlite3
from collections.abc import Collection
from datetime import datetime, timedelta

from pydantic import BaseModel

from shared.protocol.messages import Mandate

DOWN_TIME = timedelta(seconds=8)
IN_TRANSIT = frozenset({"error", "reply-lost", "late", "slow", "rate-limited", "down", "garbled"})
ON_THE_MERITS = {
    "confirm": frozenset({"slot-lost", "hold-expired", "price-changed", "rejected"}),
    "cancel": frozenset({"cancel-fails"}),
}
# A retry would otherwise get through, and the coordinator would never have to recover.
PERSISTENT = frozenset({"reply-lost", "garbled", "late", "rejected", "cancel-fails"})


class Faults(BaseModel):
    armed: str | None = None
    down_until: datetime | None = None
    struck: dict[str, str] = {}

    def is_down(self, now: datetime) -> bool:
        return self.down_until is not None and now < self.down_until

    def strike(self, mandate: Mandate, among: Collection[str], now: datetime) -> str | None:
        """The fault that hits this call, if it is one of `among`. An armed fault is used up."""
        step = f"{mandate.action} {mandate.ref} {mandate.approval}"
        if self.struck.get(step) in among:
            return self.struck[step]
        if self.armed not in among:
            return None
        fault, self.armed = self.armed, None
        if fault in PERSISTENT:
            self.struck[step] = fault
        if fault == "down":
            self.down_until = now + DOWN_TIME
        return fault

    def save(self, db: sqlite3.Connection, sandbox: str | None) -> None:
        stored = None if self == Faults() else self.model_dump_json()
        db.execute("UPDATE sandboxes SET trouble = ? WHERE id = ?", (stored, sandbox))
