"""Every need in order of time, with its offer or the gap where one is missing."""

from functools import lru_cache
from typing import NamedTuple

from coordinator.domain import evaluation
from coordinator.domain.checks import Verdict, blocking, why_not
from coordinator.domain.scenario import Need
from coordinator.domain.status import Status
from coordinator.ui.web.pages.scene import Button, Keyed, Scene
from coordinator.wording.labels import STATUS, Tag
from shared.protocol.offers import Offer


class Entry(NamedTuple):
    need: Need
    offer: Offer | None
    left_out: Offer | None
    """What is booked for the need, if the plan in view has nothing for it."""
    status: Status
    tag: Tag
    at_fault: bool
    lock: Button | None

    @property
    def is_gap(self) -> bool:
        return self.status == "open"


def entries_of(scene: Scene) -> list[Entry]:
    at_fault = {need for check in blocking(scene.checks) for need in check.needs}
    state = scene.state
    entries = []
    for need in state.scenario.needs:
        offer, booking = scene.choices.get(need.id), state.bookings.get(need.id)
        left_out = booking.offer if booking and not offer else None
        status = scene.situation.status_of(need.id, offer)
        tag = Tag("Cheapest") if status == "proposed" and not scene.proposal else STATUS[status]
        entries.append(Entry(need, offer, left_out, status, tag, need.id in at_fault, _lock(scene, need)))
    return entries


def place_in_time(entry: Entry) -> float:
    offer = entry.offer or entry.left_out
    return offer.start.timestamp() if offer and offer.start else float("inf")


def _lock(scene: Scene, need: Need) -> Button | None:
    """A lock protects how things are now; only a need that has nothing yet is locked to what is shown."""
    this = {"need": need.id}
    shown = scene.choices.get(need.id)
    if need.id in scene.state.locks:
        return Button("Unlock", "unlock_need", this)
    if need.id in scene.current or (shown is None and need.optional):
        return Button("Lock" if scene.current.get(need.id) == shown else "Lock as it was", "lock_need", this)
    return (
        Button("Lock", "lock_need", {**this, "offer": shown.id, "provider": shown.provider})
        if shown
        else None
    )


def verdicts(scene: Scene, need: str) -> list[Verdict]:
    shown = scene.proposal.id if scene.proposal else None
    return _verdicts(Keyed((scene.state.id, scene.state.version, shown), scene), need)


def passed_over(scene: Scene) -> list[Verdict]:
    return [verdict for _, verdict in evaluation.passed_over(scene.state, scene.draft)] if scene.draft else []


@lru_cache(maxsize=16)
def _verdicts(keyed: Keyed, need: str) -> list[Verdict]:
    return why_not(keyed.scene.problem, keyed.scene.choices, need)
