"""What the system does next, as a pure function of the state. It runs inside every append."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from coordinator.domain.evaluation import basis_of, plan_of
from coordinator.domain.events.committing import CommitFinished, HoldPlanned, ReleasePlanned, StepAuthorised
from coordinator.domain.progress import StepState, step_results, step_states
from coordinator.domain.reservation import Failure, Reservation
from coordinator.domain.workspace import Run, Workspace
from shared.approvals import Approval, ApprovalEnded
from shared.journal.events import Event
from shared.protocol import Mandate

# A cancel cannot be fenced, so one in doubt is settled only by outliving its mandate.
MANDATE_LIFETIME = {"confirm": timedelta(seconds=60), "cancel": timedelta(seconds=20)}
_WHO = {"human": "The person", "agent": "The agent", "system": "A provider"}


@dataclass(frozen=True)
class Reactions:
    sign: Callable[[Mandate], str]
    new_ref: Callable[[], str]

    def __call__(self, state: Workspace, now: datetime) -> Sequence[Event]:
        """One kind of step at a time; the store applies it and asks again."""
        run, authority = state.run, state.authority
        if run is None:
            return ()
        if authority and (ending := _ending(state, run, authority, now)):
            return [ending]
        if releases := [e for each in state.reservations.values() if (e := _release(state, each, now))]:
            return releases
        if not (authority or state.is_committing):
            return ()
        steps = step_states(state, run)
        if authority is None:
            return (
                () if any(each.progress in ("sent", "unknown") for each in steps) else [_finish(state, run)]
            )
        failed = [each for each in steps if each.progress == "failed"]
        if not state.is_committing:
            return [_lost(state, authority, failed[0])] if failed else self._holds(state, steps)
        # After a failure only the wave that is under way goes on; before any mandate, nothing does.
        wave = min((each.step.wave for each in steps if each.progress != "done"), default=0)
        current = [
            each for each in steps if each.step.wave == wave and each.progress not in ("done", "failed")
        ]
        started = any(_was_mandated(state, run, each) for each in steps if each.step.wave == wave)
        if not current or (failed and not started):
            return [_finish(state, run)]
        if holds := self._holds(state, current if failed else steps):
            return holds
        if not started and any(each.progress not in ("ready", "done") for each in steps):
            return ()
        return [self._authorise(state, authority, each, now) for each in current if each.progress == "ready"]

    def _holds(self, state: Workspace, steps: list[StepState]) -> list[Event]:
        # What we are still letting go of may be the very stock that the new hold needs.
        busy = {each.offer.provider for each in state.reservations.values() if each.stage == "releasing"}
        return [
            HoldPlanned(ref=self.new_ref(), need=each.step.need, offer=each.step.offer)
            for each in steps
            if each.progress == "to_hold" and each.step.offer.provider not in busy
        ]

    def _authorise(self, state: Workspace, approval: Approval, ready: StepState, now: datetime) -> Event:
        step, reservation = ready.step, ready.reservation
        assert reservation
        mandate = Mandate(
            approval=approval.id,
            fingerprint=approval.fingerprint,
            action=step.action,
            audience=step.offer.provider,
            sandbox=state.parties[step.offer.provider].sandbox,
            ref=reservation.ref,
            terms_hash=reservation.terms_hash,
            fee=step.fee,
            expires_at=now + MANDATE_LIFETIME[step.action],
        )
        return StepAuthorised(
            ref=mandate.ref,
            provider=mandate.audience,
            action=mandate.action,
            approval=mandate.approval,
            mandate=self.sign(mandate),
            expires_at=mandate.expires_at,
        )


def still_covered(state: Workspace, run: Run) -> bool:
    """Whether the plan is still exactly what was shown. A commit's own bookings do not count against it."""
    if run.stage == "committing":
        return basis_of(state, run.plan.choices) == run.plan.basis
    proposal = state.proposals.get(run.proposal)
    return proposal is not None and plan_of(state, proposal.choices) == run.plan


def _ending(state: Workspace, run: Run, authority: Approval, now: datetime) -> Event | None:
    if authority.expires_at <= now:
        return ApprovalEnded(approval=authority.id, ending="expired")
    edit = state.edit
    if edit and edit.seq > run.opened and not still_covered(state, run):
        reason = f"{_WHO[edit.by]} changed what it covered. {edit.text}"
        return ApprovalEnded(approval=authority.id, ending="void", reason=reason)
    return None


def _lost(state: Workspace, authority: Approval, failed: StepState) -> Event:
    reason = f"{state.label(failed.step.need)} could not be held. {failed.note.removesuffix('.')}"
    return ApprovalEnded(approval=authority.id, ending="void", reason=reason)


def _was_mandated(state: Workspace, run: Run, each: StepState) -> bool:
    if each.step.action == "cancel":
        return each.reservation is not None and each.reservation.approval == run.approval
    return any(state.reservation(ref).approval for ref in run.refs.get(each.step.need, ()))


def _release(state: Workspace, each: Reservation, now: datetime) -> Event | None:
    if each.stage in ("confirming", "unknown") and state.authority is None:
        cause = Failure(code="approval_ended", message="The approval ended before the provider confirmed.")
    elif each.stage == "held" and each.held_until and each.held_until <= now:
        cause = Failure(code="hold_expired", message="The hold lapsed.")
    elif each.stage in ("holding", "held") and not _is_wanted(state, each):
        cause = Failure(code="not_needed", message="No proposal needs it now.")
    else:
        return None
    return ReleasePlanned(ref=each.ref, provider=each.offer.provider, cause=cause)


def _is_wanted(state: Workspace, hold: Reservation) -> bool:
    run = state.run
    assert run
    if hold.ref not in run.refs.get(hold.need, ()):
        return False
    # A partial commit keeps its holds for the repair.
    if state.authority or run.stage in ("committing", "partial"):
        return True
    if state.approval and state.approval.status == "rejected":
        return False
    return any(proposal.choices.get(hold.need) == hold.offer for proposal in state.proposals.values())


def _finish(state: Workspace, run: Run) -> Event:
    results = tuple(
        result if result.progress in ("done", "failed") else result.model_copy(update={"progress": "skipped"})
        for result in step_results(state, run)
    )
    whole = all(result.progress == "done" for result in results)
    return CommitFinished(proposal=run.proposal, outcome="committed" if whole else "partial", results=results)
