"""Tools that change the graph. They all end in `edit`, which is where policies are kept."""

from collections.abc import Callable, Sequence

from pydantic import Field

from providers.showcase.process.domain import edits
from providers.showcase.process.domain.batch import MAX_OPERATIONS, Operation, apply_all
from providers.showcase.process.domain.diff import logged, patch_between
from providers.showcase.process.domain.forks import require_fresh
from providers.showcase.process.domain.graph import Graph, Step
from providers.showcase.process.domain.layout import is_laid_out, laid_out
from providers.showcase.process.domain.policies import enforce, keep_premises
from providers.showcase.process.domain.state import GraphEdited, HistoryStepped, Studio
from providers.showcase.process.domain.validation import problems, require_complete
from providers.showcase.process.tools.scope import Scoped, StudioCall, naming, no_steps
from shared.journal.drafts import Direction
from shared.journal.events import Event
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools: Toolset[StudioCall] = Toolset()


class Editing(Scoped, Write):
    pass


class AddStep(Editing, edits.AddStep):
    pass


class UpdateStep(Editing, edits.UpdateStep):
    pass


class DeleteStep(Editing, edits.DeleteStep):
    pass


class Connect(Editing, edits.Connect):
    pass


class Disconnect(Editing, edits.Disconnect):
    pass


class SetDemand(Editing, edits.SetDemand):
    pass


class Batch(Editing):
    operations: list[Operation] = Field(min_length=1, max_length=MAX_OPERATIONS)
    require_valid: bool = Field(default=False, description="Refuse the batch unless the result can run.")


class StepHistory(Write):
    direction: Direction


def edit(call: StudioCall, fork: str | None, change: Callable[[Graph], Graph]) -> Reply:
    events: list[GraphEdited] = []

    def decide(state: Studio) -> Sequence[Event]:
        if fork:
            require_fresh(state, state.forks[fork])
        old = state.graph_of(fork)
        new = change(old)
        if call.caller.actor != "human":
            keep_premises(state.policies, old, new)
        enforce(state.policies, state.locks, state.graph, new)
        patch = patch_between(old, new)
        edited = GraphEdited(fork=fork, patch=patch, **logged(old, new, f"in fork {fork}, " if fork else ""))
        events[:] = [] if patch.is_empty else [edited]
        return events

    graph = call.change(decide).graph_of(fork)
    summary = f"{events[0].describe().text}." if events else "Nothing to change: it is so already."
    return Reply(summary, {"changed": bool(events), "problems": len(problems(graph))})


def perform(call: StudioCall, fork: str | None, *operations: edits.Edit, complete: bool = False) -> Reply:
    def change(old: Graph) -> Graph:
        new = apply_all(old, operations)
        if complete:
            require_complete(new)
        # An agent does not see the canvas, so it is kept tidy for it, until someone arranges it by hand.
        positioned = any({"x", "y"} & operation.given(Step).keys() for operation in operations)
        return laid_out(new) if call.caller.actor == "agent" and not positioned and is_laid_out(old) else new

    return edit(call, fork, change)


@tools.add("Edit in one batch", targets=naming(), untrusted=True)
def edit_batch(call: StudioCall, arguments: Batch) -> Reply:
    """Make up to 100 edits, in order, as one change: all happen or none, and policies are checked on the
    result. Each `op` takes the fields of the tool of that name. The best way to build or rewire a process:
    add steps (`after` connects them), connect the branches, then simulate_process."""
    return perform(call, arguments.fork, *arguments.operations, complete=arguments.require_valid)


@tools.add("Add a step", targets=naming("after"), untrusted=True)
def add_step(call: StudioCall, arguments: AddStep) -> Reply:
    """Add a start, action, decision, approval or end step. Cases queue at a step that has a capacity."""
    return perform(call, arguments.fork, arguments)


@tools.add("Update a step", unavailable=no_steps, targets=naming("step"), untrusted=True)
def update_step(call: StudioCall, arguments: UpdateStep) -> Reply:
    """Set the given fields of a step and leave the rest. Its id and kind never change."""
    return perform(call, arguments.fork, arguments)


def _is_gone(call: StudioCall, arguments: DeleteStep) -> bool:
    known = arguments.fork is None or arguments.fork in call.state.forks
    return known and arguments.step not in call.state.graph_of(arguments.fork).steps


@tools.add("Delete a step", unavailable=no_steps, targets=naming("step"), is_repeat=_is_gone, untrusted=True)
def delete_step(call: StudioCall, arguments: DeleteStep) -> Reply:
    """Delete a step with the edges into and out of it. The person can undo this."""
    return perform(call, arguments.fork, arguments)


@tools.add("Connect two steps", unavailable=no_steps, targets=naming("source", "target"), untrusted=True)
def connect_steps(call: StudioCall, arguments: Connect) -> Reply:
    """Set the edge from one step to another, replacing any that is there. A case takes the edge whose
    condition (above, up_to) its amount meets. Cases that meet none split by probability, and an edge with
    neither takes the rest."""
    return perform(call, arguments.fork, arguments)


@tools.add("Disconnect two steps", unavailable=no_steps, targets=naming("source", "target"), untrusted=True)
def disconnect_steps(call: StudioCall, arguments: Disconnect) -> Reply:
    """Remove the edge from one step to another."""
    return perform(call, arguments.fork, arguments)


@tools.add("Set the demand", targets=naming())
def set_demand(call: StudioCall, arguments: SetDemand) -> Reply:
    """Set how many cases arrive an hour, and the range that their amounts are drawn evenly from."""
    return perform(call, arguments.fork, arguments)


@tools.add("Lay out the canvas", unavailable=no_steps, targets=naming(), untrusted=True)
def lay_out(call: StudioCall, arguments: Editing) -> Reply:
    """Arrange the steps in rows from start to end. Only positions change, so no fork goes stale."""
    return edit(call, arguments.fork, laid_out)


@tools.add("Undo or redo", human_only=True)
def step_history(call: StudioCall, arguments: StepHistory) -> Reply:
    """Undo or redo the latest edit of the process, whoever made it, unless that would break a policy."""
    verb = {"undo": "Undid", "redo": "Redid"}[arguments.direction]

    def decide(state: Studio) -> list[Event]:
        graph = state.draft.stepped(arguments.direction).present
        enforce(state.policies, state.locks, state.graph, graph)
        return [
            HistoryStepped(direction=arguments.direction, **logged(state.graph, graph, f"{verb} an edit: "))
        ]

    call.change(decide)
    return Reply(f"{verb} an edit.")
