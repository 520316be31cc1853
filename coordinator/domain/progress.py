"""How far each step of a run has come."""

from typing import Literal, NamedTuple

from coordinator.domain.plan import Step
from coordinator.domain.reservation import Reservation, Stage
from coordinator.domain.workspace import Run, StepResult, Workspace

MAX_HOLDS_PER_STEP = 4
MAX_CANCEL_MANDATES = 3

Progress = Literal["to_hold", "holding", "ready", "sent", "unknown", "done", "failed"]

_OF_CONFIRM: dict[Stage, Progress] = {
    "holding": "holding",
    "held": "ready",
    "confirming": "sent",
    "unknown": "unknown",
    "confirmed": "done",
    "cancelling": "done",
    "cancelled": "failed",
}


class StepState(NamedTuple):
    step: Step
    progress: Progress
    reservation: Reservation | None

    @property
    def note(self) -> str:
        each = self.reservation
        if each is None or self.progress in ("done", "ready"):
            return ""
        if each.stage == "cancelling" and each.failure and not each.doubt:
            return (
                f"{each.failure.message} A copy of the request could still land, until its mandate expires."
            )
        return each.doubt or (each.failure.message if each.failure else "")


def step_states(state: Workspace, run: Run) -> list[StepState]:
    """For the workspace's latest run; a finished one keeps its own `results`."""
    by_number = {}
    if run.plan.steps[-1].action == "cancel":
        everything = (*state.past_reservations.values(), *state.reservations.values())
        by_number = {each.number: each for each in everything}
    return [
        _of_cancel(run, step, by_number[step.booking]) if step.booking else _of_confirm(state, run, step)
        for step in run.plan.steps
    ]


def step_results(state: Workspace, run: Run) -> tuple[StepResult, ...]:
    if run.results:
        return run.results
    return tuple(
        StepResult(
            progress=each.progress,
            note=each.note,
            calls=each.reservation.calls if each.reservation else 0,
            route=each.reservation.route if each.reservation else None,
        )
        for each in step_states(state, run)
    )


def _of_confirm(state: Workspace, run: Run, step: Step) -> StepState:
    refs = run.refs.get(step.need)
    if not refs:
        return StepState(step, "to_hold", None)
    last = state.reservation(refs[-1])
    if last.stage == "releasing":
        # Until the fence is signed, a mandate that went out may still book.
        return StepState(step, "unknown" if last.approval else "holding", last)
    if last.stage == "released":
        again = last.failure is not None and last.failure.may_pass and len(refs) < MAX_HOLDS_PER_STEP
        return StepState(step, "to_hold" if again else "failed", last)
    return StepState(step, _OF_CONFIRM[last.stage], last)


def _of_cancel(run: Run, step: Step, booking: Reservation) -> StepState:
    if booking.stage == "cancelled":
        return StepState(step, "done", booking)
    if booking.stage == "cancelling":
        return StepState(step, "unknown" if booking.doubt or booking.failure else "sent", booking)
    failure = booking.failure if booking.approval == run.approval else None
    if failure and not (failure.may_pass and booking.mandates < MAX_CANCEL_MANDATES):
        return StepState(step, "failed", booking)
    return StepState(step, "ready", booking)
