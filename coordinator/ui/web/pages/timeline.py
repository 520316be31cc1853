"""The journal as people read it, a page at a time, newest first."""

from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from coordinator.domain.events.answers import ProviderAnswered, ProviderSilent
from coordinator.domain.events.setting import OffersRead
from coordinator.domain.workspace import Workspace
from coordinator.ui.web.pages.scene import Scene
from coordinator.wording.events import in_words
from coordinator.wording.labels import Tone
from shared.journal.approvals import ApprovalEnded
from shared.journal.entries import Actor, Names
from shared.journal.events import Event, Stamp
from shared.journal.store import Store

PAGE = 40


class Happening(NamedTuple):
    seq: int
    at: datetime
    actor: Actor
    names: Names
    text: str
    route: str | None
    tone: Tone


def timeline(scene: Scene, store: Store[Workspace]) -> list[Happening]:
    state, until = scene.state, scene.focus.until
    newest = min(int(until), state.version) if until.isdecimal() and int(until) else state.version
    entries = (_entry(store, state.id, seq) for seq in range(newest, max(newest - PAGE, 0), -1))
    return [_happening(state, stamp, event) for stamp, event in entries]


# An entry never changes, and one that holds thousands of offers is slow to read.
@lru_cache(maxsize=10 * PAGE)
def _entry(store: Store[Workspace], workspace: str, seq: int) -> tuple[Stamp, Event]:
    [(stamp, event)] = store.history(workspace, seq - 1, 1)
    if isinstance(event, OffersRead):  # Its words only count the offers, so they need not be kept.
        counts = {need: range(len(read)) for need, read in event.listings.items()}
        event = event.model_copy(update={"listings": counts})
    return stamp, event


def _happening(state: Workspace, stamp: Stamp, event: Event) -> Happening:
    route = event.route if isinstance(event, ProviderAnswered | OffersRead) else None
    tone: Tone = "warn" if isinstance(event, ProviderSilent | ApprovalEnded) else ""
    if isinstance(event, ProviderAnswered) and event.finding.refusal:
        tone = "bad"
    return Happening(stamp.seq, stamp.at, stamp.actor, stamp.names, in_words(state, event), route, tone)
