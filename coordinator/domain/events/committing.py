"""Events about holds, mandates, providers' answers and commits."""

from dataclasses import replace
from typing import Literal

from coordinator.domain.events.proposing import close_proposal
from coordinator.domain.plan import Plan
from coordinator.domain.reservation import Failure, Finding, Reservation, Route
from coordinator.domain.workspace import Run, StepResult, Workspace, intents_of
from shared.journal.events import Change, Event, Stamp
from shared.money import format_money
from shared.protocol.messages import Action
from shared.protocol.offers import Listing, Offer
from shared.times import Instant
from shared.words import counted

_CALLS = {
    "hold_offer": "hold",
    "confirm_hold": "booking",
    "get_status": "look-up",
    "release_hold": "release",
    "cancel_booking": "cancellation",
}


def _put(state: Workspace, reservation: Reservation) -> None:
    state.fees_paid += reservation.fee - state.reservation(reservation.ref).fee
    source, target = state.past_reservations, state.reservations
    if reservation.is_closed:
        source, target = target, source
    source.pop(reservation.ref, None)
    target[reservation.ref] = reservation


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
        return Change(f"Put proposal {self.proposal} before the person: {steps}, {total}")


class HoldPlanned(Event):
    ref: str
    need: str
    offer: Offer

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        assert state.run
        terms_hash, query = self.offer.terms_hash(), state.scenario.need(self.need).query
        state.reservations[self.ref] = Reservation(
            self.ref, self.need, self.offer, terms_hash, stamp.seq, query=query
        )
        state.use_ref(self.need, self.offer.provider)
        refs = {**state.run.refs, self.need: (*state.run.refs.get(self.need, ()), self.ref)}
        state.run = replace(state.run, refs=refs)

    def describe(self) -> Change:
        return Change(f"Asking {self.offer.provider} to hold “{self.offer.title}”")


class ReleasePlanned(Event):
    ref: str
    provider: str
    cause: Failure

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        _put(state, replace(state.reservations[self.ref], status="releasing", failure=self.cause))

    def describe(self) -> Change:
        return Change(f"Releasing the hold at {self.provider}. {self.cause.message}")


class CommitStarted(Event):
    proposal: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        assert state.run
        state.run = replace(state.run, stage="committing")
        state.intents.update(intents_of(state.scenario, state.run.plan, state.proposals[self.proposal].kind))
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

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        assert state.run
        before = state.reservations[self.ref]
        if self.action == "confirm":
            sent = (step.details for step in state.run.plan.confirms if step.need == before.need)
            before = replace(before, details=tuple(next(sent, {}).items()))
        state.reservations[self.ref] = replace(
            before,
            status="confirming" if self.action == "confirm" else "cancelling",
            approval=self.approval,
            mandate=self.mandate,
            mandate_expires=self.expires_at,
            mandates=before.mandates + 1 if before.approval == self.approval else 1,
            failure=None,
            calls=0,
        )

    def describe(self) -> Change:
        return Change(f"Authorised {self.provider} to {'book' if self.action == 'confirm' else 'cancel'}")


class ProviderAnswered(Event):
    ref: str
    provider: str
    finding: Finding
    signature: str
    route: Route
    calls: int
    other_terms: Offer | None = None
    """What the provider held, where that is not what was asked for."""

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        before = state.reservation(self.ref)
        after = before.after_finding(self.finding)
        if self.other_terms:
            after = replace(
                after, failure=Failure(code="terms_changed", message=self._difference(before.offer))
            )
        _put(state, replace(after, calls=before.calls + self.calls, route=self.route))
        refusal = self.finding.refusal
        if self.other_terms or (refusal and refusal.code in ("sold_out", "unknown_offer")):
            rest = [each for each in state.listings.get(before.need, ()) if each.terms != before.offer]
            new = (
                [Listing(terms=self.other_terms, available=self.other_terms.quantity)]
                if self.other_terms
                else []
            )
            state.listings[before.need] = (*rest, *new)

    def _difference(self, asked: Offer) -> str:
        assert self.other_terms
        if self.other_terms.price != asked.price:
            old, new = (format_money(offer.price, offer.currency) for offer in (asked, self.other_terms))
            return f"The price changed from {old} to {new}."
        changed = [name for name, value in asked if getattr(self.other_terms, name) != value]
        return f"These terms changed: {', '.join(changed)}."

    def describe(self) -> Change:
        found, call = self.finding, _CALLS[self.finding.tool]
        if found.refusal:
            return Change(f"{self.provider} refused the {call}: {found.refusal.message}", after=found.status)
        status = "held on other terms" if self.other_terms else found.status
        return Change(f"{self.provider} answered the {call}: {status}", after=found.status)


class ProviderSilent(Event):
    ref: str
    provider: str
    tool: str
    cause: str
    calls: int

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        before = state.reservation(self.ref)
        _put(state, replace(before.after_silence(self.tool, self.cause), calls=before.calls + self.calls))

    def describe(self) -> Change:
        text = f"The {_CALLS[self.tool]} at {self.provider} has an unknown outcome. {self.cause}"
        return Change(text, after="unknown")


class CommitFinished(Event):
    proposal: str
    outcome: Literal["committed", "partial"]
    results: tuple[StepResult, ...]

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        assert state.run
        state.run = replace(state.run, stage=self.outcome, finished=stamp.seq, results=self.results)
        state.commits[self.proposal] = state.run
        for step, result in zip(state.run.plan.steps, self.results, strict=True):
            if result.progress == "failed" and step.need in state.intents:
                state.intents[step.need] = state.intents[step.need]._replace(failure=result.note)

    def describe(self) -> Change:
        done = sum(result.progress == "done" for result in self.results)
        text = f"Finished proposal {self.proposal}: {done} of {counted(len(self.results), 'step')} done"
        return Change(text, "committing", self.outcome)
