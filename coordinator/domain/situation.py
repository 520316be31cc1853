"""The one account of a workspace: what is booked, what it costs, what is wrong and what can be done next.

It compares what the person wants with what is booked. Every interface renders it, and works nothing out.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from coordinator.domain.checks import Check, blocking, check_plan
from coordinator.domain.conditions import Choices
from coordinator.domain.details import Missing, missing_details
from coordinator.domain.evaluation import (
    checks_of,
    current_choices,
    plan_of,
    problem_of,
    standing_choices,
    starting_point,
)
from coordinator.domain.impasse import Impasse
from coordinator.domain.measures import Measures, measure
from coordinator.domain.plan import Step
from coordinator.domain.problem import Problem
from coordinator.domain.progress import StepState, step_states
from coordinator.domain.reservation import Reservation
from coordinator.domain.scenario import Need
from coordinator.domain.status import Status
from coordinator.domain.troubles import Trouble, troubles_of
from coordinator.domain.workspace import Proposal, Workspace
from shared.protocol.offers import Offer

Overview = Literal[
    "not_planned",
    "on_track",
    "draft",
    "awaiting_approval",
    "approved",
    "committing",
    "awaiting_person",
    "needs_attention",
    "booked",
    "booked_with_gaps",
    "cancelled",
]
Move = Literal[
    "inspect",
    "plan",
    "repair",
    "edit",
    "discard",
    "simulate",
    "request",
    "wait",
    "commit",
    "relax",
    "change_need",
    "keep",
    "settle",
    "record",
    "read_receipt",
]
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
class Situation:
    state: Workspace
    looked_up: Mapping[str, datetime] = field(default_factory=dict)
    """By ref, when a look-up last found its booking. The journal records only those that bring news."""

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

    def checked_at(self, booking: Reservation) -> datetime | None:
        """When its provider last signed that it stands. None while it is only the person's word."""
        moments = filter(None, [booking.heard_at, self.looked_up.get(booking.ref)])
        return None if booking.on_word else max(moments, default=None)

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
        return "held" if is_held and not state.is_by_hand(offer) else "proposed"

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

    def measures(self, proposal: Proposal | None = None) -> Measures:
        return (
            measure(self.problem, proposal.choices) if proposal else measure(self.problem_now, self.current)
        )

    # What is wrong

    @cached_property
    def troubles(self) -> list[Trouble]:
        return troubles_of(self.state)

    @property
    def missing_details(self) -> list[Missing]:
        return self.missing_for(self.draft)

    def missing_for(self, draft: Proposal | None) -> list[Missing]:
        """What the draft's providers require and lack, or else those of every need that is still open."""
        state = self.state
        if draft:
            steps = plan_of(state, draft.choices).confirms
            return missing_details(state, ((step.need, step.offer.provider) for step in steps))
        settled = self.current.keys() | self.left_out
        unsettled = (need for need in state.scenario.asked if need.id not in settled)
        return missing_details(state, ((need.id, name) for need in unsettled for name in need.providers))

    @property
    def owed_cancels(self) -> list[Step]:
        """Those of the surplus bookings, with their fees. Every proposal includes them."""
        return plan_of(self.state, self.current).cancels

    @cached_property
    def checks(self) -> list[Check]:
        return check_plan(self.problem_now, self.baseline)

    def checks_of(self, proposal: Proposal | None) -> list[Check]:
        if proposal is None:
            return self.checks
        return self._draft_checks if proposal is self.draft else checks_of(self.state, proposal, self.problem)

    @cached_property
    def _draft_checks(self) -> list[Check]:
        return checks_of(self.state, self.draft, self.problem) if self.draft else []

    @property
    def broken(self) -> list[Check]:
        """The hard checks that `baseline` fails. In mid-commit it is no plan, and is not judged."""
        return [] if self.state.is_busy else blocking(self.checks)

    @property
    def is_stuck(self) -> bool:
        """Whether the planner has found no plan, and only the person can make room for one."""
        state, draft = self.state, self.draft
        has_replacement = draft and draft.kind == "replacement" and not blocking(self._draft_checks)
        return bool(state.impasse) and not (has_replacement or state.pending or state.is_busy)

    def asks_too_much(self, impasse: Impasse) -> bool:
        """Whether the needs alone leave no plan, whatever the rules, locks and bookings."""
        built_in = replace(self.problem, rules=(), locks={}).rules_in_force
        return {rule.id for rule in built_in}.issuperset(impasse.conflict)

    # What can be done

    @property
    def only_cancels_are_owed(self) -> bool:
        known = [each for each in self.troubles if not each.is_unknown]
        return (
            bool(known)
            and not self.new_needs
            and all(each.kind in ("not_cancelled", "surplus", "need_removed") for each in known)
        )

    @cached_property
    def intended(self) -> Choices:
        """How things would be if every shortfall whose offer can still be had were made good."""
        choices, standing = dict(self.current), standing_choices(self.state)
        for need, intent in self.state.shortfalls.items():
            if intent.offer is None:
                del choices[need]
            elif intent.offer in self.problem.offers[need]:
                choices[need] = intent.offer
        return standing | choices

    @property
    def replaceable(self) -> list[str]:
        """The needs whose booking the provider has changed, and that can have another in its place."""
        state, problem = self.state, self.problem
        return [
            need
            for need in state.changed
            if need in state.bookings
            and need not in problem.immovable
            and need not in state.locks
            and len(problem.offers[need]) > 1
        ]

    @cached_property
    def can_repair(self) -> bool:
        if self.state.is_busy or not (self.state.has_committed or self.state.is_committing):
            return False
        is_owed = self.only_cancels_are_owed and len(self.troubles) > len(self.state.stranded)
        if self.broken or self.owed_cancels or is_owed or self.replaceable:
            return True
        return self.intended != self.current and not blocking(check_plan(self.problem, self.intended))

    @property
    def moves(self) -> list[Move]:
        """What makes sense next, the best first."""
        state = self.state
        if state.is_busy or state.pending:
            return ["commit" if state.pending and state.pending.status == "granted" else "wait"]
        if self.is_stuck:
            return (
                ["change_need", "relax"] if state.impasse and self.asks_too_much(state.impasse) else ["relax"]
            )
        return self.moves_for(self.draft) if self.draft else self.moves_without_draft

    @property
    def moves_without_draft(self) -> list[Move]:
        receipt: list[Move] = ["read_receipt"] if self.state.has_committed else []
        if self.state.awaited:
            has_failed = self.can_repair and not all(each.is_unknown for each in self.troubles)
            return ["repair", "record"] if has_failed else ["record"]
        if self.troubles and all(each.is_unknown for each in self.troubles):
            return ["wait", "settle", *receipt]
        if self.state.is_committing:  # It may yet finish by itself, under the approval that it has.
            return ["wait", "settle"]
        if self.troubles:
            return ["repair" if self.can_repair else "keep", *receipt]
        if self.new_needs:
            return ["plan", *receipt]
        if self.broken or self.is_unplanned:
            return ["inspect", "plan", *receipt]
        return receipt or ["inspect"]

    def moves_for(self, draft: Proposal) -> list[Move]:
        edit: list[Move] = [] if draft.kind == "undo" else ["edit"]
        if blocking(self.checks_of(draft)):
            return ["inspect", *edit, "discard"]
        if not plan_of(self.state, draft.choices).steps:
            return [*edit, "discard"]
        return ["request"] if draft.simulated else ["simulate", "request"]

    @property
    def overview(self) -> Overview:
        state = self.state
        if state.awaited and not (state.is_busy or state.pending):
            return "awaiting_person" if all(each.is_awaited for each in self.troubles) else "needs_attention"
        if state.is_committing:
            return "committing"
        if state.pending:
            return "approved" if state.pending.status == "granted" else "awaiting_approval"
        is_untouched = not state.has_committed and (self.is_unplanned or not self.current)
        if self.troubles or self.is_stuck or (self.broken and not is_untouched):
            return "needs_attention"
        if self.booked:
            return "booked_with_gaps" if self.left_out else "booked"
        if self.draft:
            return "draft"
        if is_untouched:
            return "not_planned"
        return "on_track" if self.current else "cancelled"
