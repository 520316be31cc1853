"""Every need in order of time, with its offer or the gap where one is missing."""

from functools import lru_cache
from typing import NamedTuple

from coordinator.domain.checks import Verdict, blocking, why_not
from coordinator.domain.scenario import Need
from coordinator.web.pages.scene import Button, Keyed, Scene, Tone
from coordinator.web.pages.steps import StepRow, progress_rows
from shared.offers import Offer

EXPLAINED_NEEDS = 3


class Entry(NamedTuple):
    need: Need
    offer: Offer | None
    left_out: Offer | None
    """What is booked for the need, if the plan in view has nothing for it."""
    status: str
    tone: Tone
    at_fault: bool
    lock: Button | None

    @property
    def is_gap(self) -> bool:
        return not (self.offer or self.left_out or self.need.optional)


def entries_of(scene: Scene) -> list[Entry]:
    at_fault = {need for check in blocking(scene.checks) for need in check.needs}
    state = scene.state
    under_way = progress_rows(scene, state.run) if state.run and state.is_committing else []
    entries = []
    for need in state.scenario.needs:
        offer, booking = scene.choices.get(need.id), state.bookings.get(need.id)
        left_out = booking.offer if booking and not offer else None
        status = _trouble(under_way, need, offer) or _status(scene, need)
        entries.append(Entry(need, offer, left_out, *status, need.id in at_fault, _lock(scene, need)))
    return entries


def place_in_time(entry: Entry) -> float:
    offer = entry.offer or entry.left_out
    return offer.start.timestamp() if offer and offer.start else float("inf")


def _trouble(under_way: list[StepRow], need: Need, offer: Offer | None) -> tuple[str, Tone] | None:
    """While a step's outcome is unknown, neither "Booked" nor "Not booked" may be true."""
    for row in under_way:
        concerns_it = row.step.need == need.id and offer in (None, row.step.offer)
        if concerns_it and row.outcome and row.outcome.result.progress in ("unknown", "failed"):
            return row.outcome.label, row.outcome.tone
    return None


def _status(scene: Scene, need: Need) -> tuple[str, Tone]:
    offer, booking = scene.choices.get(need.id), scene.state.bookings.get(need.id)
    if offer is None:
        if booking:
            return "To cancel" if scene.draft or scene.state.is_committing else "Still booked", "warn"
        return ("Not used", "") if need.optional else ("Not booked", "warn")
    if booking and booking.offer == offer:
        return "Booked", "good"
    if offer.standing:
        return "As it is", ""
    if any(each.stage == "held" and each.offer == offer for each in scene.state.reservations.values()):
        return "Held", "accent"
    return ("Proposed", "accent") if scene.proposal else ("Cheapest", "")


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
    """For a repair: the other offers for what it books, where a rule stood against them."""
    if scene.draft is None or scene.draft.kind not in ("repair", "replacement"):
        return []
    redone = [step.need for step in scene.plan.confirms][:EXPLAINED_NEEDS]
    return [each for need in redone for each in verdicts(scene, need) if each.rule_ids and not each.chosen]


@lru_cache(maxsize=16)
def _verdicts(keyed: Keyed, need: str) -> list[Verdict]:
    return why_not(keyed.scene.problem, keyed.scene.choices, need)
