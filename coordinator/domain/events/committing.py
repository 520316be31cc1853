"""Events about holds, mandates and commits."""

from typing import Annotated, Literal

from pydantic import Field

from coordinator.domain.events.answers import put
from coordinator.domain.events.proposing import close_proposal
from coordinator.domain.plan import Plan, Step
from coordinator.domain.reservation import Failure, Reservation
from coordinator.domain.workspace import Intent, Run, StepResult, Workspace, intents_of
from shared.frozen import replace
from shared.journal.events import Change, Event, Stamp
from shared.money import format_money
from shared.protocol.messages import Action
from shared.protocol.offers import Offer
from shared.times import Instant
from shared.words import counted

ByHand = Annotated[bool, Field(exclude_if=lambda value: not value)]


class PlanShown(Event):
    """The exact value whose digest the approval names."""

    approval: str
    proposal: str
    plan: Plan

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        wanted = {step.need: step.offer for step in self.plan.confirms}
        usable = (each for each in state.reservations.values() if each.status in ("holding", "held"))
        inherited: dict[str, tuple[str, ...]] = {
            e.need: (e.ref,) for e in usable if wanted.get(e.need) == e.offer
        }
        if state.run and state.run.approval == state.last_granted:
            state.approved_before = state.run.plan
        plan = self.plan
        if not plan.basis.needs:  # Format 1 left them out, since they could not change.
            basis = plan.basis.model_copy(update={"needs": state.opened_with.needs})
            plan = plan.model_copy(update={"basis": basis})
        state.run = Run(self.approval, self.proposal, plan, stamp.seq, inherited)

    def describe(self) -> Change:
        total = format_money(self.plan.total, self.plan.currency)
        steps = counted(len(self.plan.steps), "step")
        return Change(f"Put proposal {self.proposal} up for approval: {steps}, {total}")


class HoldPlanned(Event):
    ref: str
    need: str
    offer: Offer
    by_hand: ByHand = False

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        assert state.run
        terms_hash, query = self.offer.terms_hash(), state.scenario.need(self.need).query
        planned = Reservation(self.ref, self.need, self.offer, terms_hash, stamp.seq, query=query)
        if self.by_hand:  # There is nobody to ask for a hold, so it is ready as it is.
            planned = replace(planned, status="held", by_hand=True)
        state.reservations[self.ref] = planned
        state.use_ref(self.need, self.offer.provider)
        refs = {**state.run.refs, self.need: (*state.run.refs.get(self.need, ()), self.ref)}
        state.run = replace(state.run, refs=refs)

    def describe(self) -> Change:
        if self.by_hand:
            return Change(f"Noted “{self.offer.title}” as one to book by hand")
        return Change(f"Asking {self.offer.provider} to hold “{self.offer.title}”")


class ReleasePlanned(Event):
    ref: str
    provider: str
    cause: Failure
    by_hand: ByHand = False

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        before = state.reservations[self.ref]
        after = replace(before, status="released" if before.by_hand else "releasing", failure=self.cause)
        put(state, stamp, self, after)

    def describe(self) -> Change:
        if self.by_hand:
            return Change(f"Dropped a step by hand. {self.cause.message}")
        return Change(f"Releasing the hold at {self.provider}. {self.cause.message}")


class CommitStarted(Event):
    proposal: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        assert state.run
        state.intents.update(intents_of(state, state.run.plan, state.proposals[self.proposal].kind))
        state.run = replace(state.run, stage="committing")
        state.impasse = None
        close_proposal(state, self.proposal, "used")

    def describe(self) -> Change:
        return Change(f"Started to commit proposal {self.proposal}")


class StepAuthorised(Event):
    ref: str
    provider: str
    action: Action
    approval: str
    mandate: str
    expires_at: Instant
    by_hand: ByHand = False

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        assert state.run
        before = state.reservations[self.ref]
        if self.action == "confirm":
            sent = (
                step.details
                for step in state.run.plan.steps
                if step.need == before.need and step.action == "confirm"
            )
            before = replace(before, details=tuple(next(sent, {}).items()))
        else:
            fee = next((step.fee for step in state.run.steps if step.booking == before.number), 0)
            mandates = before.mandates + 1 if before.approval == self.approval else 1
            before = replace(before, approved_fee=fee, mandates=mandates, on_word=None)
        state.reservations[self.ref] = replace(
            before,
            status="confirming" if self.action == "confirm" else "cancelling",
            approval=self.approval,
            mandate=self.mandate,
            mandate_expires=self.expires_at,
            failure=None,
            doubt="It is waiting for the person." if before.by_hand else before.doubt,
            calls=0,
        )

    def describe(self) -> Change:
        verb = "book" if self.action == "confirm" else "cancel"
        if self.by_hand:
            return Change(f"Asked the person to {verb} by hand, at {self.provider}")
        return Change(f"Authorised {self.provider} to {verb}")


class RollbackStarted(Event):
    """A plan that was approved as all or nothing has failed, so what it booked is to be cancelled."""

    results: tuple[StepResult, ...]
    steps: tuple[Step, ...]

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        assert state.run
        state.run = replace(state.run, results=self.results, rollback=self.steps)

    def describe(self) -> Change:
        return Change(
            f"The plan is all or nothing, so {counted(len(self.steps), 'booking')} will be cancelled"
        )


class CommitFinished(Event):
    proposal: str
    outcome: Literal["committed", "partial"]
    results: tuple[StepResult, ...]

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        assert state.run
        state.run = replace(state.run, stage=self.outcome, finished=stamp.seq, results=self.results)
        state.commits[self.proposal] = state.run
        for step, result in zip(state.run.steps, self.results, strict=True):
            intent = state.intents.get(step.need)
            if intent and not intent.surprise and result.progress in ("failed", "unknown"):
                state.intents[step.need] = intent._replace(failure=result.note)
        if state.run.rollback is not None:
            self._after_rollback(state, state.run)

    def _after_rollback(self, state: Workspace, run: Run) -> None:
        """The plan is still what the person wants, so a repair would book all of it again."""
        notes = {step.need: result.note for step, result in zip(run.steps, self.results, strict=True)}
        for step, result in zip(run.plan.confirms, self.results, strict=False):
            if result.progress != "done" or step.need not in state.intents:
                continue
            last = state.reservation(run.refs[step.need][-1])
            if last.status == "booked":
                cause = "It is final." if step.cancellation.final else notes[step.need]
                state.intents[step.need] = Intent(step.offer, cause, "not_taken_back")
            else:
                cause = "It was booked and then cancelled, because the plan was all or nothing."
                state.intents[step.need] = Intent(step.offer, cause, "taken_back")

    def describe(self) -> Change:
        done = sum(result.progress == "done" for result in self.results)
        text = f"Finished proposal {self.proposal}: {done} of {counted(len(self.results), 'step')} done"
        return Change(text, "committing", self.outcome)
