"""The first half of a situation: what is booked, what it costs, and what is wanted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from coordinator.domain.conditions import Choices
from coordinator.domain.evaluation import (
    current_choices,
    problem_of,
    standing_choices,
    starting_point,
)
from coordinator.domain.measures import Measures, measure
from coordinator.domain.problem import Problem
from coordinator.domain.progress import StepState, step_states
from coordinator.domain.reservation import Reservation
from coordinator.domain.scenario import Need, Policy
from coordinator.domain.status import Status
from coordinator.domain.workspace import Proposal, Workspace
from shared.protocol.offers import Offer

_GONE = ("cancelled", "withdrawn")
_UNPAID = (*_GONE, "unknown", "awaited")


class Item(NamedTuple):
    """Something that is booked, may be, or was; or an arrangement that needs no booking."""

    need: str
    offer: Offer
    status: Status
    reservation: Reservation | None = None

    @property
    def is_adopted(self) -> bool:
        return self.reservation is not None and self.reservation.is_adopted

    @property
    def confirmation(self) -> str | None:
        return self.reservation.confirmation if self.reservation else None


class Money(NamedTuple):
    already_spent: int
    bookings: int
    """Everything that stands, be it wanted or not."""
    fees: int
    refunds: int
    """What cancelled bookings gave back. It is already left out of the total."""

    @property
    def total(self) -> int:
        return self.already_spent + self.bookings + self.fees


@dataclass(frozen=True)
class Standing:
    state: Workspace

    # What is booked

    @cached_property
    def current(self) -> Choices:
        return current_choices(self.state)

    @cached_property
    def items(self) -> list[Item]:
        state, bookings = self.state, self.state.bookings

        def status(each: Reservation) -> Status:
            if each.status == "booked":
                return self._standing_status(each.need) if bookings.get(each.need) is each else "surplus"
            if each.is_withdrawn:
                return "withdrawn"
            if each.status in ("cancelling", "cancelled"):
                return each.status
            return "awaited" if each.by_hand else "unknown"

        # Only a mandate can book a ref, and only the fence proves that it did not.
        mandated = [
            Item(each.need, each.offer, status(each), each)
            for each in (*state.past_reservations.values(), *state.reservations.values())
            if each.approval and each.status != "released"
        ]
        standing = standing_choices(state).items()
        return mandated + [Item(need, offer, "as it is") for need, offer in standing if need not in bookings]

    def _standing_status(self, need: str) -> Status:
        return "changed" if need in self.state.changed else "booked"

    def checked_at(self, booking: Reservation, looked_up: Mapping[str, datetime]) -> datetime | None:
        """When its provider last signed that it stands. None while it is only the person's word.

        `looked_up` says, by ref, when a look-up last found it: the journal has only those that bring news.
        """
        if booking.on_word:
            return None
        if not self.state.providers[booking.offer.provider].watched:
            return booking.confirmed_at
        return max(filter(None, [booking.heard_at, looked_up.get(booking.ref)]), default=None)

    @property
    def booked(self) -> list[Item]:
        return [item for item in self.items if item.reservation and item.reservation.is_booked]

    @cached_property
    def money(self) -> Money:
        gone = [item.reservation for item in self.items if item.status in _GONE and item.reservation]
        return Money(
            already_spent=self.state.scenario.already_spent,
            bookings=sum(item.offer.price for item in self.items if item.status not in _UNPAID),
            fees=self.state.fees_paid,
            refunds=sum(max(each.offer.price - each.fee, 0) for each in gone),
        )

    @cached_property
    def steps(self) -> list[StepState]:
        """Of the commit that is under way, or else of the last."""
        run = self.state.run if self.state.is_committing else self.state.last_commit
        return step_states(self.state, run) if run else []

    def confirmation_of(self, need: str, offer: Offer | None) -> str | None:
        """The provider's code, if this offer is booked for the need."""
        return next((i.confirmation for i in self.booked if i.need == need and i.offer == offer), None)

    def status_of(self, need: str, offer: Offer | None) -> Status:
        """Of a need under a plan that gives it `offer`."""
        state = self.state
        for each in self.steps if state.is_committing else ():
            if each.step.need == need and offer in (None, each.step.offer) and not each.is_done:
                return each.status
        for doubt in state.doubts:
            if doubt.need == need and offer in (None, doubt.offer):
                return "awaited" if doubt.by_hand else "unknown"
        booked = [item.offer for item in self.booked if item.need == need]
        if offer is None:
            if need in state.bookings:
                return "to cancel"
            if need in self.left_out:
                return "left out"
            if need in state.intents and state.intents[need].surprise == "withdrawn":
                return "withdrawn"
            return "not used" if state.scenario.need(need).optional else "open"
        if offer in booked:
            return self._standing_status(need)
        if offer.standing:
            return "as it is"
        is_held = any(each.status == "held" and each.offer == offer for each in state.reservations.values())
        # Under a weaker guarantee only the ref is ready, and the service has set nothing aside.
        return "held" if is_held and state.providers[offer.provider].guarantee == "held" else "proposed"

    # What is wanted

    @cached_property
    def problem(self) -> Problem:
        """For judging a proposal, which would cancel every surplus booking."""
        return problem_of(self.state)

    @cached_property
    def problem_now(self) -> Problem:
        """For judging how things are: a surplus booking costs its whole price, and an unknown one nothing."""
        problem, bookings = self.problem, self.state.bookings
        unwanted = sum(each.offer.price for each in self.state.surplus)
        unknown = sum(problem.booked[need].price for need in problem.unknown if need not in bookings)
        if not (unwanted or unknown):
            return problem
        return replace(problem, surplus=(), fees_paid=problem.fees_paid + unwanted - unknown)

    @property
    def left_out(self) -> frozenset[str]:
        return self.problem.left_out

    def needs_under(self, choices: Choices) -> list[Need]:
        """Those worth a row: a split need's further parts only if they are in use."""
        in_use = choices.keys() | self.current.keys() | self.state.shortfalls.keys() | self.state.locks.keys()
        return [need for need in self.state.scenario.needs if not need.part_of or need.id in in_use]

    @property
    def new_needs(self) -> list[str]:
        """Those that were added or changed since a commit, and that no plan has settled yet."""
        decided = self.state.intents.keys() | self.current.keys()
        needs = self.state.scenario.needs if self.state.has_committed else ()
        return [need.id for need in needs if need.id not in decided and not need.optional]

    @cached_property
    def baseline(self) -> Choices:
        return starting_point(self.state)

    @property
    def is_unplanned(self) -> bool:
        """Whether `baseline` is only each need's cheapest offer."""
        return self.baseline.keys() != self.current.keys()

    @cached_property
    def draft(self) -> Proposal | None:
        return next(reversed(self.state.fresh_proposals), None)

    def measures(self, proposal: Proposal | None = None, asked: Iterable[Policy] = ()) -> Measures:
        return measure(self.problem, proposal.choices, asked) if proposal else self.measures_now(self.current)

    def measures_now(self, choices: Choices) -> Measures:
        """A booking that no longer fits its need still takes place."""
        unwanted = {each.need: each.offer for each in self.state.surplus}
        finish = measure(self.problem_now, unwanted | dict(choices)).finish if unwanted else None
        measures = measure(self.problem_now, choices)
        return measures.model_copy(update={"finish": finish}) if finish else measures
