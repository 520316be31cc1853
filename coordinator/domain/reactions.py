"""What the system does next, as a pure function of the state. It runs inside every append."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from coordinator.domain.adopting import end_outdated_approval
from coordinator.domain.deadlines import advance_terms
from coordinator.domain.evaluation import basis_of, plan_of
from coordinator.domain.events.committing import (
    CommitFinished,
    HoldPlanned,
    ReleasePlanned,
    RollbackStarted,
    StepAuthorised,
)
from coordinator.domain.plan import Step
from coordinator.domain.progress import StepState, step_states
from coordinator.domain.reservation import Failure, Reservation
from coordinator.domain.workspace import Run, Workspace
from shared.canonical import digest
from shared.journal.approvals import Approval, ApprovalEnded
from shared.journal.events import Event
from shared.protocol.messages import MAX_SKEW_SECONDS, Mandate

# A cancel cannot be fenced, so one in doubt is settled only by outliving its mandate.
MANDATE_LIFETIME = {"confirm": timedelta(seconds=60), "cancel": timedelta(seconds=20)}
# The person and the agent both read these, so they address neither.
_CHANGED = {
    "human": "What it covered was changed by hand.",
    "agent": "The agent changed what it covered.",
    "system": "A provider changed what it covered.",
}
Sign = Callable[[Mandate], str]


@dataclass(frozen=True)
class Reactions:
    signer: Callable[[], Sign]
    """Asked once for each wave, since it reads the present key."""
    new_ref: Callable[[Workspace, str, str], str]

    def __call__(self, state: Workspace, now: datetime) -> Sequence[Event]:
        """One kind of step at a time; the store applies it and asks again."""
        run, turned = state.run, advance_terms(state, now)
        if run is None or turned:
            return turned
        return _end_approval(state, run, now) or _release_holds(state, now) or self._advance(state, run, now)

    def _advance(self, state: Workspace, run: Run, now: datetime) -> Sequence[Event]:
        authority = state.authority
        if state.is_committing:
            return self._commit(state, run, authority, now) if authority else _wind_down(state, run)
        return self._prepare(state, run, authority) if authority else ()

    def _prepare(self, state: Workspace, run: Run, request: Approval) -> Sequence[Event]:
        """Before the commit, keep every step held. A step that cannot be held ends the request."""
        steps = step_states(state, run)
        failed = next((each for each in steps if each.status == "failed"), None)
        return [_lost(state, request, failed)] if failed else self._holds(state, steps)

    def _commit(self, state: Workspace, run: Run, approval: Approval, now: datetime) -> Sequence[Event]:
        """After a failure only the wave that is under way goes on; before any mandate, nothing does."""
        if approval.expires_at <= now:  # Only the person's word on a step by hand renews it.
            return []
        steps = step_states(state, run)[len(run.results) :]
        if approval.all_or_nothing and any(
            s.status == "failed" and s.step.action == "confirm" for s in steps
        ):
            return [] if any(each.is_in_flight for each in steps) else [_roll_back(state, run, steps)]
        number = min((each.step.wave for each in steps if not each.is_done), default=0)
        wave = [each for each in steps if each.step.wave == number]
        left = [each for each in wave if not each.is_done and each.status != "failed"]
        has_failed = any(each.status == "failed" for each in steps)
        has_started = any(_was_mandated(state, run, each) for each in wave)
        if not left or (has_failed and not has_started):
            return _wind_down(state, run)
        may_send = has_started or all(each.is_ready or each.is_done for each in steps)
        holds = self._holds(state, left if has_failed or state.approval_waits else steps)
        ready = [
            each
            for each in left
            if (may_send and each.is_ready) or (each.reservation and each.reservation.needs_renewal)
        ]
        if holds or not ready:
            return holds
        sign = self.signer()
        return [self._authorise(sign, state, approval, each, now) for each in ready]

    def _holds(self, state: Workspace, steps: list[StepState]) -> list[Event]:
        # What we are still letting go of may be the very stock that the new hold needs.
        busy = {each.offer.provider for each in state.reservations.values() if each.status == "releasing"}
        return [
            HoldPlanned(
                ref=self.new_ref(state, each.step.need, each.step.offer.provider),
                need=each.step.need,
                offer=each.step.offer,
                by_hand=state.is_by_hand(each.step.offer),
            )
            for each in steps
            if each.status == "waiting" and each.step.offer.provider not in busy
        ]

    def _authorise(
        self, sign: Sign, state: Workspace, approval: Approval, ready: StepState, now: datetime
    ) -> Event:
        step, reservation = ready.step, ready.reservation
        assert reservation
        provider, expires_at = state.providers[step.offer.provider], now + MANDATE_LIFETIME[step.action]
        if state.is_real(step.offer):  # It reads the expiry by a clock of its own, which may be ahead.
            expires_at += timedelta(seconds=MAX_SKEW_SECONDS)
        if step.action == "confirm" and step.offer.start and state.is_real(step.offer):
            expires_at = min(expires_at, step.offer.start)
        mandate = Mandate(
            approval=approval.id,
            fingerprint=approval.fingerprint,
            action=step.action,
            audience=provider.audience,
            sandbox=provider.sandbox,
            ref=reservation.ref,
            terms_hash=reservation.terms_hash,
            fee=step.fee,
            details=digest(step.details) if step.details else None,
            expires_at=expires_at,
            epoch=reservation.epoch if step.action == "confirm" else None,
        )
        return StepAuthorised(
            ref=mandate.ref,
            provider=provider.name,
            action=mandate.action,
            approval=mandate.approval,
            mandate=sign(mandate),
            expires_at=mandate.expires_at,
            by_hand=reservation.by_hand,
        )


def still_covered(state: Workspace, run: Run) -> bool:
    """Whether the plan is still exactly what was shown. A commit's own bookings do not count against it."""
    if run.stage == "committing":
        return basis_of(state, run.plan.choices) == run.plan.basis
    proposal = state.proposals.get(run.proposal)
    return proposal is not None and plan_of(state, proposal.choices) == run.plan


def _end_approval(state: Workspace, run: Run, now: datetime) -> list[Event]:
    authority, edit = state.authority, state.edit
    if authority and authority.expires_at <= now and not state.approval_waits:
        return [ApprovalEnded(approval=authority.id, ending="expired")]
    if outdated := end_outdated_approval(state):
        return outdated
    if authority and edit and edit.seq > run.opened and not still_covered(state, run):
        reason = f"{_CHANGED[edit.by]} {edit.text}"
        return [ApprovalEnded(approval=authority.id, ending="void", reason=reason)]
    return []


def _release_holds(state: Workspace, now: datetime) -> list[Event]:
    return [event for each in state.reservations.values() if (event := _release(state, each, now))]


def _wind_down(state: Workspace, run: Run) -> list[Event]:
    """A commit that sends nothing more ends once all that it sent is settled."""
    steps = step_states(state, run)
    return [] if any(each.is_in_flight for each in steps) else [finish(run, steps)]


def _roll_back(state: Workspace, run: Run, steps: list[StepState]) -> Event:
    booked = [
        (s.step, s.reservation) for s in steps if s.is_done and s.step.action == "confirm" and s.reservation
    ]
    cancels = [
        Step(
            action="cancel", need=step.need, offer=each.offer, fee=step.cancellation.fee, booking=each.number
        )
        for step, each in reversed(booked)
        if not step.cancellation.final
    ]
    results = tuple(each.result() for each in steps)
    return RollbackStarted(results=results, steps=tuple(cancels)) if booked else finish(run, steps)


def _lost(state: Workspace, authority: Approval, failed: StepState) -> Event:
    reason = f"{state.label(failed.step.need)} could not be held. {failed.note.removesuffix('.')}"
    return ApprovalEnded(approval=authority.id, ending="void", reason=reason)


def _was_mandated(state: Workspace, run: Run, each: StepState) -> bool:
    if each.step.action == "cancel":
        return each.reservation is not None and each.reservation.approval == run.approval
    return any(state.reservation(ref).approval for ref in run.refs.get(each.step.need, ()))


def _release(state: Workspace, each: Reservation, now: datetime) -> Event | None:
    authority = state.authority
    is_approved = authority is not None and authority.id == each.approval and now < authority.expires_at
    if each.status in ("confirming", "unknown") and not (is_approved or each.by_hand):
        cause = Failure(code="approval_ended", message="The approval ended before the provider confirmed.")
    elif each.status in ("holding", "held") and state.has_started(each.offer):
        cause = Failure(code="started", message="It has already started.")
    elif each.status == "held" and each.held_until and each.held_until <= now:
        cause = Failure(code="hold_expired", message="The hold lapsed.")
    elif each.status in ("holding", "held") and not _is_wanted(state, each):
        cause = Failure(code="not_needed", message="No proposal needs it now.")
    else:
        return None
    return ReleasePlanned(ref=each.ref, provider=each.offer.provider, cause=cause, by_hand=each.by_hand)


def _is_wanted(state: Workspace, hold: Reservation) -> bool:
    run = state.run
    assert run
    if hold.ref not in run.refs.get(hold.need, ()):
        return False
    # A partial commit keeps its holds for the repair. One by hand holds nothing, and would never lapse.
    is_kept = run.stage == "partial" and hold.need in state.shortfalls and not hold.by_hand
    if state.authority or state.is_committing or is_kept:
        return True
    if state.approval and state.approval.status == "rejected":
        return False
    return any(proposal.choices.get(hold.need) == hold.offer for proposal in state.proposals.values())


def finish(run: Run, steps: list[StepState]) -> Event:
    whole = all(each.is_done for each in steps)
    results = tuple(each.result() for each in steps)
    return CommitFinished(proposal=run.proposal, outcome="committed" if whole else "partial", results=results)
