"""The one account of a workspace: what is booked, what it costs, what is wrong and what can be done next.

It compares what the person wants with what is booked. Every interface renders it, and works nothing out.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from coordinator.domain.checks import Check, blocking, check_plan
from coordinator.domain.conditions import Choices
from coordinator.domain.details import Missing, missing_details
from coordinator.domain.evaluation import (
    checks_of,
    plan_of,
    standing_choices,
)
from coordinator.domain.impasse import Impasse
from coordinator.domain.plan import Step
from coordinator.domain.standing import Standing
from coordinator.domain.troubles import Trouble, troubles_of
from coordinator.domain.workspace import Proposal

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


@dataclass(frozen=True)
class Situation(Standing):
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
        return bool(known) and not self.new_needs and all(map(self._wants_only_a_cancel, known))

    def _wants_only_a_cancel(self, trouble: Trouble) -> bool:
        if trouble.kind == "outgrown":
            return trouble.need in self.left_out
        return trouble.kind in ("not_cancelled", "surplus", "need_removed")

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
