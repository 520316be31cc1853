"""Steps that the person carries out themselves, as by telephone, and what they may record of them."""

from collections.abc import Iterable
from typing import NamedTuple

from coordinator.domain.events.recording import SAID, Outcome, RecordedByHand
from coordinator.domain.progress import step_states
from coordinator.domain.reservation import Reservation
from coordinator.domain.scenario import LISTED, Need
from coordinator.domain.status import Status
from coordinator.domain.workspace import PinnedProvider, Workspace
from shared.journal.approvals import LIFETIME, How
from shared.journal.events import Event
from shared.models import Json
from shared.refusal import Refusal

_FOLLOWS: dict[Outcome, tuple[Status, ...]] = {
    "booked": ("confirming", "booked"),
    "fell_through": ("confirming", "booked"),
    "cancelled": ("cancelling",),
    "not_cancelled": ("cancelling",),
}


class Word(NamedTuple):
    outcome: Outcome
    confirmation: str = ""
    note: str = ""


def listed_providers(needs: Iterable[Need]) -> list[PinnedProvider]:
    """Whoever the needs' own offers name. They have no site and no key, so nobody ever calls them."""
    names = dict.fromkeys(offer.provider for need in needs for offer in need.offers if not offer.standing)
    return [
        PinnedProvider(
            name=name,
            title="Your list" if name == LISTED else name,
            key="",
            sandbox=None,
            guarantee="by_hand",
        )
        for name in names
    ]


def require_distinct(providers: Iterable[PinnedProvider], asked: Iterable[str]) -> None:
    """One name cannot stand both for listed offers and for a provider that is `asked` for its own."""
    known = list(providers)
    called = {*asked, *(each.name for each in known if each.key)}
    if both := [each.name for each in known if not each.key and each.name in called]:
        message = f"{both[0]!r} is both a provider to ask and the `provider` of a listed offer."
        raise Refusal("invalid_input", message, "Give the listed offers another `provider`, or none.")


def step_for(state: Workspace, need: str, outcome: Outcome, number: int | None) -> Reservation:
    """One that is awaited comes before a booking, of which a later word is a correction."""
    ours = [
        e for e in state.reservations.values() if e.by_hand and e.need == need and number in (None, e.number)
    ]
    for status in _FOLLOWS[outcome]:
        found = [each for each in ours if each.status == status]
        # With no number, a repeated "fell through" must not strike the booking that was to be replaced.
        if status == "booked" and number is None:
            found = [
                each for each in found if need not in state.shortfalls and state.bookings.get(need) is each
            ]
        if found[1:]:
            fix = (
                f"Give `step`: {', '.join(f'{each.number} for “{each.offer.title}”' for each in found[:5])}."
            )
            raise Refusal("invalid_input", f"{state.label(need)} has several such steps.", fix)
        if found:
            return found[0]
    awaited = [f"{'cancel' if each.is_booked else 'book'} {each.need}" for each in state.awaited[:20]]
    fix = f"Waiting for you: {', '.join(awaited)}." if awaited else "Nothing is waiting for you."
    raise Refusal(
        "not_awaited", f"{need!r} has no step by hand of which to say that it {SAID[outcome]}.", fix
    )


def _resumes(state: Workspace, step: Reservation) -> bool:
    return step.is_unsettled and state.authority is not None and state.authority.id == step.approval


def _renews(state: Workspace, step: Reservation, outcome: Outcome) -> bool:
    """One person's word cannot give more time to book what took two people to approve."""
    if not (_resumes(state, step) and state.run and state.authority):
        return False
    if state.authority.id not in state.endorsements:
        return True
    statuses = {each.status for each in step_states(state, state.run) if each.step.action == "confirm"}
    only_undoes = state.authority.all_or_nothing and (outcome == "fell_through" or "failed" in statuses)
    return only_undoes or statuses <= {"booked", "awaited", "failed"}


def sets_off_real_steps(state: Workspace, step: Reservation) -> bool:
    """Whether Planpact may go on to book or cancel at a real provider, on the strength of this word."""
    if not (_resumes(state, step) and state.run and state.authority):
        return False
    return any(
        state.is_real(each.step.offer) and not state.is_by_hand(each.step.offer)
        for each in step_states(state, state.run)
        if state.authority.all_or_nothing or not (each.is_done or each.status == "failed")
    )


def record(state: Workspace, step: Reservation, word: Word, how: How, proof: Json | None) -> list[Event]:
    """`step` is the one that the person spoke of. Another tab may have recorded it since."""
    if word.confirmation and word.outcome != "booked":
        raise Refusal("invalid_input", "Only a booking has a confirmation code.", "Put it in the note.")
    current = step_for(state, step.need, word.outcome, step.number)
    if (current.status, word.outcome) == ("booked", "booked") and word.confirmation in (
        "",
        current.confirmation,
    ):
        return []
    if (current.status, current.mandate) != (step.status, step.mandate):
        raise Refusal("not_awaited", "That step has just been recorded.", "Look at how it stands now.")
    return [
        RecordedByHand(
            ref=step.ref,
            provider=step.offer.provider,
            title=step.offer.title,
            **word._asdict(),
            how=how,
            proof=proof,
            renewed_seconds=LIFETIME.seconds if _renews(state, current, word.outcome) else 0,
        )
    ]
