"""The provider calls that the journal says are owed, and the events that their outcomes become."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from coordinator.domain.adopting import adoption, shows_lost_booking
from coordinator.domain.events.answers import ProviderAnswered, ProviderSilent
from coordinator.domain.reservation import NEXT_CALL, Reservation
from coordinator.domain.surprises import notice_of
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event
from shared.models import Json
from shared.protocol.messages import CANCEL_TERMS, RELEASE_MANDATED

Outcome = ProviderAnswered | ProviderSilent


class Effect(NamedTuple):
    tool: str
    reservation: Reservation
    capabilities: tuple[str, ...]

    @property
    def key(self) -> tuple[str, str, str | None]:
        return self.reservation.ref, self.tool, self.reservation.mandate

    @property
    def arguments(self) -> Json:
        each = self.reservation
        if self.tool == "hold_offer":
            return {"ref": each.ref, "offer": each.offer.id, "quantity": each.offer.quantity}
        if self.tool == "confirm_hold" and each.details:
            return {"ref": each.ref, "mandate": each.mandate, "details": dict(each.details)}
        if self.tool == "cancel_booking" and CANCEL_TERMS in self.capabilities:
            terms = each.offer.model_dump(mode="json", exclude_defaults=True)
            return {"ref": each.ref, "mandate": each.mandate, "terms": terms}
        if self.tool in ("confirm_hold", "cancel_booking"):
            return {"ref": each.ref, "mandate": each.mandate}
        if self.tool == "release_hold" and each.approval:
            known = {"mandated": RELEASE_MANDATED in self.capabilities, "epoch": each.epoch}
            return {"ref": each.ref} | {name: value for name, value in known.items() if value}
        return {"ref": each.ref}


def next_effects(state: Workspace, now: datetime) -> list[Effect]:
    """Every call is safe to repeat, so anyone may perform these at any moment."""
    return [
        _effect(state, tool, each)
        for each in state.reservations.values()
        if not each.by_hand
        for tool in _owed(state, each, now)
    ]


def _effect(state: Workspace, tool: str, each: Reservation) -> Effect:
    return Effect(tool, each, state.providers[each.offer.provider].capabilities)


def _owed(state: Workspace, each: Reservation, now: datetime) -> Iterator[str]:
    if each.status == "cancelling":
        # No fence stops a cancel, so after a refusal only an answer from past the mandate's expiry is sure.
        assert each.mandate_expires
        expired = each.mandate_expires <= now
        if state.authority and state.authority.id == each.approval and not (expired or each.failure):
            yield "cancel_booking"
        if expired or each.doubt:
            yield "get_status"
    elif each.status in NEXT_CALL:
        yield NEXT_CALL[each.status]


def looks(state: Workspace, now: datetime) -> list[Effect]:
    """The calls that keep watch: on bookings until they have ended, and on what is only the person's word."""
    on_word = (each for each in state.past_reservations.values() if each.on_word)
    booked = (each for each in state.reservations.values() if each.status == "booked" and not each.by_hand)
    return [
        # Of a booking that may never have been made, only the fence gets a sure answer.
        _effect(state, "release_hold" if each.on_word == "releasing" else "get_status", each)
        for each in (*booked, *on_word)
        if not (each.offer.end and each.offer.end < now and state.is_real(each.offer))
    ]


def epoch_checks(state: Workspace) -> list[Effect]:
    """A provider that cannot look a ref up must take a mandate from before its start as possibly used.
    Asking just before the commit keeps a mere restart from leaving the step unknown."""
    held = (each for each in state.reservations.values() if each.status == "held" and each.epoch)
    checks = (_effect(state, "get_status", each) for each in held)
    return [each for each in checks if RELEASE_MANDATED in each.capabilities]


def changing_outcomes(state: Workspace, outcomes: Iterable[Outcome]) -> list[Event]:
    """The outcomes that change something. Repeats, from a second driver or a long outage, are dropped."""
    latest: dict[str, Reservation] = {}
    events: list[Event] = []
    adopted = set()
    for outcome in outcomes:
        if outcome.ref in adopted:
            continue
        before = latest.get(outcome.ref) or state.reservation(outcome.ref)
        if isinstance(outcome, ProviderAnswered) and shows_lost_booking(state, outcome):
            adopted.add(outcome.ref)
            events += adoption(state, before.need, outcome, outcome.other_terms)
            continue
        if isinstance(outcome, ProviderAnswered):
            after = before.after_finding(outcome.finding, outcome.other_terms)
        else:
            after = before.after_silence(outcome.tool, outcome.cause)
        if after != before:
            latest[outcome.ref] = after
            notice = notice_of(state, before, after)
            events.append(outcome.model_copy(update={"notice": notice.text}) if notice else outcome)
    return events
