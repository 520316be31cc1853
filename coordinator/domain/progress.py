"""How far each step of a run has come."""

from typing import NamedTuple

from coordinator.domain.plan import Step
from coordinator.domain.reservation import Reservation, Route
from coordinator.domain.status import Status
from coordinator.domain.workspace import Run, StepResult, Workspace

MAX_HOLDS_PER_STEP = 4
MAX_CANCEL_MANDATES = 3


class StepState(NamedTuple):
    step: Step
    status: Status
    note: str = ""
    """Why it failed or is in doubt, in the words that the journal recorded."""
    calls: int = 0
    route: Route | None = None
    reservation: Reservation | None = None
    """Only while the run lasts."""

    @property
    def is_ready(self) -> bool:
        return self.status in ("held", "to cancel")

    @property
    def is_in_flight(self) -> bool:
        return self.status in ("confirming", "cancelling", "unknown", "awaited")

    @property
    def is_done(self) -> bool:
        return self.status == _goal(self.step)

    def result(self) -> StepResult:
        """What is recorded of it when its commit ends."""
        undone = "failed" if self.status == "failed" else "unknown" if self.is_in_flight else "skipped"
        return StepResult(
            progress="done" if self.is_done else undone,
            note=self.note,
            calls=self.calls,
            route=self.route,
        )


def step_states(state: Workspace, run: Run) -> list[StepState]:
    recorded = [
        StepState(step, _goal(step) if r.progress == "done" else r.progress, r.note, r.calls, r.route)
        for step, r in zip(run.steps, run.results, strict=False)
    ]
    live, by_number = run.steps[len(recorded) :], {}
    if any(step.booking for step in live):
        everything = (*state.past_reservations.values(), *state.reservations.values())
        by_number = {each.number: each for each in everything}
    return recorded + [
        _of_cancel(run, step, by_number[step.booking]) if step.booking else _of_confirm(state, run, step)
        for step in live
    ]


def _goal(step: Step) -> Status:
    return "booked" if step.action == "confirm" else "cancelled"


def _of_confirm(state: Workspace, run: Run, step: Step) -> StepState:
    refs = run.refs.get(step.need)
    last = state.reservation(refs[-1]) if refs else None
    if state.has_started(step.offer) and not (last and (last.is_booked or last.is_unsettled)):
        return StepState(step, "failed", "It has already started.", reservation=last)
    if last is None:
        return StepState(step, "waiting")
    if last.status == "releasing":
        # Until the fence is signed, a mandate that went out may still book.
        return _state(step, "unknown" if last.approval else "holding", last)
    if last.is_closed:
        again = (
            last.failure is not None
            and last.failure.may_pass
            and len(run.refs[step.need]) < MAX_HOLDS_PER_STEP
        )
        return _state(step, "waiting" if again else "failed", last)
    return _state(step, "booked" if last.is_booked else last.status, last)


def _of_cancel(run: Run, step: Step, booking: Reservation) -> StepState:
    if booking.status != "booked":
        in_doubt = booking.status == "releasing" or (
            booking.status == "cancelling" and (booking.doubt or booking.failure)
        )
        return _state(step, "unknown" if in_doubt else booking.status, booking)
    if booking.offer != step.offer:
        return StepState(step, "failed", "The provider changed it after the approval.", reservation=booking)
    failure = booking.failure if booking.approval == run.approval else None
    is_over = failure and not (failure.may_pass and booking.mandates < MAX_CANCEL_MANDATES)
    return _state(step, "failed" if is_over else "to cancel", booking)


def _state(step: Step, status: Status, each: Reservation) -> StepState:
    if each.by_hand and each.is_unsettled and status != "booked":
        return StepState(step, "awaited", reservation=each)
    note = each.doubt or (each.failure.message if each.failure else "")
    if status in (_goal(step), "held", "to cancel"):
        note = ""
    elif each.status == "cancelling" and each.failure and not each.doubt:
        note += " A copy of the request could still land, until its mandate expires."
    return StepState(step, status, note, each.calls, each.route, each)
