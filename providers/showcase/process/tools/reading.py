"""Tools that look and change nothing."""

from pydantic import Field

from providers.showcase.process.domain.graph import Key
from providers.showcase.process.domain.policies import locked_fields, proof_statement
from providers.showcase.process.domain.validation import problems
from providers.showcase.process.domain.wording import edge_terms, step_terms
from providers.showcase.process.tools.scope import Scoped, StudioCall, naming, no_steps
from shared.tools import changes
from shared.tools.envelope import Reply
from shared.tools.paging import ROWS_BUDGET, Paged, page, size
from shared.tools.registry import Toolset

tools: Toolset[StudioCall] = Toolset()
tools.add("List changes", read_only=True, untrusted=True)(changes.get_changes_since)


class Listing(Scoped, Paged):
    pass


class Inspect(Listing):
    step: Key = Field(description="The step's id.")


@tools.add("Read the process", targets=naming(), read_only=True, untrusted=True)
def get_process(call: StudioCall, arguments: Listing) -> Reply:
    """Read the process, or a fork: demand, forks, then a line for each step (id: name [kind] terms) and
    each edge (source>target terms). Start here. If data.next_offset is set, call again with it."""
    state = call.state
    graph = state.graph_of(arguments.fork)
    lines = [
        *(f"{k}: {s.name} [{s.kind}] {', '.join(step_terms(graph, s))}" for k, s in graph.steps.items()),
        *(f"{key} {edge_terms(graph, edge)}" for key, edge in graph.edges.items()),
    ]
    forks = {name: "stale" if state.is_stale(fork) else "open" for name, fork in state.forks.items()}
    head = {} if arguments.offset else {"demand": graph.demand.as_json(), "forks": forks}
    rows = page("graph", [line.strip() for line in lines], arguments.offset, ROWS_BUDGET - size(head))
    counts = f"{len(graph.steps)} steps, {len(graph.edges)} edges, {len(problems(graph))} problems"
    return Reply(f"{state.name}: {counts}.", head | rows)


@tools.add("Inspect a step", unavailable=no_steps, targets=naming("step"), read_only=True, untrusted=True)
def inspect_step(call: StudioCall, arguments: Inspect) -> Reply:
    """Read every field of one step, which of them are locked, and the edges into and out of it."""
    graph = call.state.graph_of(arguments.fork)
    step = graph.step(arguments.step)
    touching = [edge for edge in graph.edges.values() if step.id in (edge.source, edge.target)]
    edges = [edge.model_dump(mode="json", exclude_defaults=True) for edge in touching]
    head = {"step": step.as_json(), "locked": locked_fields(call.state.locks, step)}
    return Reply(step.name, head | page("edges", edges, arguments.offset, ROWS_BUDGET - size(head)))


@tools.add("Validate the process", targets=naming(), read_only=True, untrusted=True)
def validate_process(call: StudioCall, arguments: Listing) -> Reply:
    """Find what keeps the process from running: dead ends, unreachable steps, endless loops, amounts with
    no way or two ways on, probabilities that do not add up. Each problem has a fix; where it has
    `operations`, pass them to edit_batch. Validate again afterwards: some problems hide others."""
    found = problems(call.state.graph_of(arguments.fork))
    rows = [problem.model_dump(mode="json", exclude_defaults=True) for problem in found]
    summary = f"Problems: {len(found)}." if found else "Valid: every case reaches an end."
    return Reply(summary, {"valid": not found, **page("problems", rows, arguments.offset)})


@tools.add("Read the policies", read_only=True, untrusted=True)
def get_policies(call: StudioCall, arguments: Paged) -> Reply:
    """Read the limits that every change must keep: locked fields, no deletion, and the amount above which
    a refund must pass an approval step, with what has been proved. Only the person can lift them."""
    state = call.state
    threshold = state.policies.approval_above
    proof = "No refund policy is set." if threshold is None else proof_statement(state.graph, threshold)
    return Reply(proof, state.policies.as_json() | page("locked", list(state.locks), arguments.offset, 800))
