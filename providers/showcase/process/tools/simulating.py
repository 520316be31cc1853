"""Simulation, and the tools that appear once there are figures for the graph as it stands."""

from pydantic import Field

from providers.showcase.process.domain.figures import DEFAULT_CASES, DEFAULT_SEED, MAX_CASES, Figures
from providers.showcase.process.domain.forks import require_fresh
from providers.showcase.process.domain.graph import Key
from providers.showcase.process.domain.policies import lock_target
from providers.showcase.process.domain.state import Simulated
from providers.showcase.process.domain.validation import problems
from providers.showcase.process.tools.reading import Listing
from providers.showcase.process.tools.scope import Scoped, StudioCall, naming, no_steps
from shared.refusal import Refusal
from shared.tools.envelope import Reply
from shared.tools.paging import page
from shared.tools.registry import Toolset

tools: Toolset[StudioCall] = Toolset()


class Simulate(Scoped):
    cases: int = Field(default=DEFAULT_CASES, ge=100, le=MAX_CASES, description="Busy queues get more.")
    seed: int = Field(default=DEFAULT_SEED, ge=0, le=10**9, description="The same seed gives the same cases.")


class Bottleneck(Scoped):
    step: Key = Field(description="A step that has a capacity.")


def measure(call: StudioCall, fork: str | None, cases: int, seed: int) -> Figures:
    """Runs outside the journal's lock. Figures are filed by meaning, so an edit meanwhile does no harm."""
    from providers.showcase.process.domain.simulation import simulate

    graph, known = call.state.graph_of(fork), call.state.figures(fork)
    if known and (known.cases, known.seed) == (cases, seed):
        return known
    figures = simulate(graph, cases, seed)
    text = (
        f"simulated {figures.counted:,} cases{f' in fork {fork}' if fork else ''}. {figures.headline(graph)}"
    )
    event = Simulated(meaning=graph.meaning, figures=figures, text=text)
    call.change(lambda state: [] if state.simulations.get(graph.meaning) == figures else [event])
    return figures


def measure_with_base(call: StudioCall, fork: str, cases: int, seed: int) -> Figures:
    require_fresh(call.state, call.state.forks[fork])
    figures = measure(call, fork, cases, seed)
    if not problems(call.state.graph):
        try:
            measure(call, None, cases, seed)
        except Refusal as refusal:
            # A fork may mend the very loop that makes its base too long to simulate.
            if refusal.code != "too_large":
                raise
    return figures


@tools.add("Simulate", unavailable=no_steps, targets=naming(), untrusted=True)
def simulate_process(call: StudioCall, arguments: Simulate) -> Reply:
    """Run seeded cases through real queues: P50, P95, cost and the worst bottleneck. Each time is good
    to ± its margin (95% confidence), and null under overload. A fork's base is run on the same cases, for
    compare_fork. The bottleneck tools appear afterwards."""
    fork, graph = arguments.fork, call.state.graph_of(arguments.fork)
    run = arguments.cases, arguments.seed
    figures = measure_with_base(call, fork, *run) if fork else measure(call, None, *run)
    worst = next((queue.as_json() for queue in figures.bottlenecks), None)
    data = figures.model_dump(mode="json", exclude={"queues"})
    overloaded = any(queue.overloaded for queue in figures.queues)
    return Reply(figures.headline(graph), {**data, "overloaded": overloaded, "bottleneck": worst})


NOT_SIMULATED = ("not_simulated", "The graph as it stands has not been simulated.", "Call simulate_process.")


def _no_figures(call: StudioCall) -> Refusal | None:
    return None if any(map(call.state.figures, (None, *call.state.forks))) else Refusal(*NOT_SIMULATED)


def _figures(call: StudioCall, fork: str | None) -> Figures:
    if figures := call.state.figures(fork):
        return figures
    raise Refusal(*NOT_SIMULATED)


@tools.add("List bottlenecks", unavailable=_no_figures, targets=naming(), read_only=True)
def list_bottlenecks(call: StudioCall, arguments: Listing) -> Reply:
    """Rank the steps that have a capacity, worst first: overloaded ones by load (work offered over
    capacity), then the rest by the waiting that they add to an average case."""
    figures = _figures(call, arguments.fork)
    rows = [{"rank": rank, **queue.as_json()} for rank, queue in enumerate(figures.queues, 1)]
    summary = f"Steps where cases wait: {len(figures.bottlenecks)}."
    return Reply(summary, page("bottlenecks", rows, arguments.offset))


@tools.add(
    "Explain a bottleneck", unavailable=_no_figures, targets=naming("step"), read_only=True, untrusted=True
)
def explain_bottleneck(call: StudioCall, arguments: Bottleneck) -> Reply:
    """Say why cases wait at a step, and what capacity or duration would bring its load down to 80%."""
    step = call.state.graph_of(arguments.fork).step(arguments.step)
    queue = next((q for q in _figures(call, arguments.fork).queues if q.step == step.id), None)
    if queue is None:
        return Reply(f"{step.name} has no limit on capacity, so no case waits there.")
    remedies = {
        "capacity": f"raise capacity from {step.capacity} to {queue.suggested_capacity}",
        "duration": f"cut the mean duration from {step.mean_minutes:g} to {queue.suggested_minutes:g} min",
    }
    options = [
        {"remedy": remedy, "locked": lock_target(step.id, field) in call.state.locks}
        for field, remedy in remedies.items()
        if queue.suggested_capacity > step.capacity
    ]
    summary = f"{step.name} is offered {queue.load:.0%} of the work that it can do: {queue.verdict()}."
    return Reply(summary, {**queue.as_json(), "options": options})
