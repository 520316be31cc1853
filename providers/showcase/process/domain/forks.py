"""A fork on its way to the person: what they are shown, and when that stops being true."""

from dataclasses import replace
from datetime import datetime

from providers.showcase.process.domain.diff import Difference, differences, summarise
from providers.showcase.process.domain.graph import Graph
from providers.showcase.process.domain.policies import enforce, keep_premises
from providers.showcase.process.domain.state import Fork, Studio
from providers.showcase.process.domain.validation import require_complete
from shared.canonical import digest
from shared.journal import approvals
from shared.journal.events import Event
from shared.refusal import Refusal

MAX_FORKS = 8


def staleness(state: Studio, fork: Fork) -> str:
    return f"the process changed after it was forked: {summarise(fork.base, state.graph).text}"


def require_fresh(state: Studio, fork: Fork) -> None:
    if state.is_stale(fork):
        message = f"Fork {fork.name} is stale; {staleness(state, fork)}."
        raise Refusal("stale_fork", message, "Discard it, fork the process again and repeat its changes.")


def require_applicable(state: Studio, fork: Fork) -> None:
    require_fresh(state, fork)
    if fork.graph.meaning == fork.base.meaning:
        raise Refusal("no_changes", f"Fork {fork.name} changes nothing.", "Edit it first, or discard it.")
    require_complete(fork.graph)
    # Policies may be newer than the fork's edits.
    if fork.unwatched:
        keep_premises(state.policies, state.graph, fork.graph)
    enforce(state.policies, state.locks, state.graph, fork.graph)


def moves(state: Studio, fork: Fork) -> dict[str, tuple[int, int]]:
    """Where applying it would put the steps that it moves or adds."""
    here = {key: (step.x, step.y) for key, step in state.graph.steps.items()}
    return {key: (s.x, s.y) for key, s in merged(state, fork).steps.items() if here.get(key) != (s.x, s.y)}


def changes(state: Studio, fork: Fork) -> list[Difference]:
    """All that applying it would do."""
    moved = [fork.graph.steps[key].name for key in moves(state, fork) if key in fork.base.steps]
    layout = [Difference("~", "", "the layout", f"moves {', '.join(moved)}")] if moved else []
    return [*differences(fork.base, fork.graph), *layout]


def comparison(state: Studio, fork: Fork) -> list[tuple[str, str, str]]:
    """Measure, base and fork. The base's figures count only if they come from the same cases."""
    old, new = state.simulations.get(fork.base.meaning), state.figures(fork.name)
    if new is None:
        return []
    base = old.rows(fork.base) if old and (old.cases, old.seed) == (new.cases, new.seed) else {}
    return [(name, base.get(name, "not simulated"), value) for name, value in new.rows(fork.graph).items()]


def fingerprint(state: Studio, fork: Fork) -> str:
    return digest(
        {
            "process": state.id,
            "fork": [fork.name, fork.purpose],
            "from": state.graph.meaning,
            "to": fork.graph.meaning,
            "changes": [str(difference) for difference in changes(state, fork)],
            "moves": moves(state, fork),
            "figures": comparison(state, fork),
            "policies": state.policies.as_json(),
            "locks": sorted(state.locks),
        }
    )


def merged(state: Studio, fork: Fork) -> Graph:
    """The fork's graph, with the steps that the person has dragged meanwhile left where they put them."""
    steps = dict(fork.graph.steps)
    for key, step in state.graph.steps.items():
        if key in steps and step != fork.base.steps.get(key):
            steps[key] = steps[key].at(step.x, step.y)
    return replace(fork.graph, steps=steps)


def react(state: Studio, now: datetime) -> list[Event]:
    """A request lapses with time, and is void once anything that the person was shown has changed."""
    fork = state.awaited
    if state.pending is None:
        return []
    if fork is None:
        return approvals.void(state, "the fork was discarded")
    if state.is_stale(fork):
        return approvals.void(state, staleness(state, fork))
    if fingerprint(state, fork) != state.pending.fingerprint:
        return approvals.void(state, "the fork, its figures or the policies changed after the request")
    return approvals.expire(state, now)
