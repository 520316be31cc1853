"""The tool that every stream has: what happened since a version, and who did it."""

import threading
from typing import Any

from pydantic import Field

from shared.journal.events import Event, Stamp
from shared.models import Json, Model
from shared.tools.dispatch import Call
from shared.tools.envelope import Reply
from shared.tools.paging import fitting

MAX_WAIT_SECONDS = 50
READ_AHEAD = 40
# Past this many, a call answers at once: waiting agents must leave threads for the person to revoke with.
_waiting = threading.BoundedSemaphore(50)


class ChangesSince(Model):
    version: int = Field(default=0, ge=0, le=10**9, description="The `version` that you last saw.")
    wait_seconds: float = Field(
        default=0, ge=0, le=MAX_WAIT_SECONDS, description="If nothing has changed yet, wait this long for it."
    )


def change_row(stamp: Stamp, event: Event) -> Json:
    change = event.describe()
    values = {"before": change.before, "after": change.after}
    row = {"version": stamp.seq, "actor": stamp.actor, "what": change.text}
    return row | {name: value for name, value in values.items() if value is not None}


def get_changes_since(call: Call[Any, Any], arguments: ChangesSince) -> Reply:
    """List what changed after a version: who did it (human, agent or system), with values before and
    after. With wait_seconds it waits for the next change, such as the person's decision on a request.
    If data.more is true, call again with data.next_version."""
    since = arguments.version
    if _waiting.acquire(blocking=False):
        try:
            call.state = call.store.wait(
                call.state.id, lambda now: now.version != since, arguments.wait_seconds
            )
        finally:
            _waiting.release()
    rows = fitting(change_row(*entry) for entry in call.store.history(call.state.id, since, READ_AHEAD))
    reached = rows[-1]["version"] if rows else call.state.version
    summary = f"Changes up to version {reached}." if rows else f"No change since version {since}."
    if persons := [row["what"] for row in rows if row["actor"] == "human"]:
        summary += f" The person's latest: {persons[-1][:120]}"
    return Reply(summary, {"changes": rows, "next_version": reached, "more": reached < call.state.version})
