"""What keeps a process from running, and how to mend each thing. Work in progress may have problems."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations, count

from providers.showcase.process.domain.graph import CENT, Edge, Graph, Step
from providers.showcase.process.domain.routing import bands, reached, walk
from shared.models import Json, Model
from shared.refusal import Refusal

TOLERANCE = 1e-6


class Defect(Model):
    step: str | None = None
    message: str
    fix: str
    operations: tuple[Json, ...] = ()
    """A batch that carries out the fix, where it takes no judgement."""


@lru_cache(maxsize=32)
def problems(graph: Graph) -> list[Defect]:
    """Paths are followed only once each step is sound, so that one fault is reported once."""
    local = [*_missing_ends(graph), *(p for step in graph.steps.values() for p in _bad_exits(graph, step))]
    first: dict[tuple[str | None, str], Defect] = {}  # Many bands can meet the same fault.
    for problem in local or _bad_paths(graph):
        first.setdefault((problem.step, problem.fix), problem)
    return list(first.values())


def require_complete(graph: Graph) -> None:
    if found := problems(graph):
        more = f" There are {len(found)} problems in all." if found[1:] else ""
        message = f"The process cannot run. {found[0].message}{more}"
        raise Refusal("invalid_graph", message, found[0].fix, {"step": found[0].step})


def unused_id(graph: Graph, stem: str) -> str:
    return next(key for n in count(1) if (key := stem if n == 1 else f"{stem}_{n}") not in graph.steps)


def _missing_ends(graph: Graph) -> Iterator[Defect]:
    for kind in ("start", "end"):
        if not graph.of_kind(kind):
            add = {"op": "add_step", "id": unused_id(graph, kind), "kind": kind, "name": kind.title()}
            yield Defect(message=f"There is no {kind} step.", fix="Add one.", operations=(add,))


def _bad_exits(graph: Graph, step: Step) -> Iterator[Defect]:
    def problem(message: str, fix: str, *operations: Json) -> Defect:
        return Defect(step=step.id, message=message, fix=fix, operations=operations)

    exits = graph.exits[step.id]
    if not exits and step.kind != "end":
        target = _likely_next(graph, step)
        connect = [{"op": "connect_steps", "source": step.id, "target": target.id}] if target else []
        fix = f"Connect it to {target.name if target else 'the next step'}."
        yield problem(f"{step.name} leads nowhere.", fix, *connect)

    conditions = [edge for edge in exits if edge.has_condition]
    if clash := next((pair for pair in combinations(conditions, 2) if _overlap(*pair)), None):
        names = " and ".join(graph.steps[edge.target].name for edge in clash)
        message = f"From {step.name}, some amounts meet the conditions for both {names}."
        yield problem(message, "Make one condition end where the other begins.")

    others = [edge for edge in exits if not edge.has_condition]
    plain = sum(edge.probability is None for edge in others)
    total = sum(edge.probability or 0 for edge in others)
    if plain > 1:
        message = f"{step.name} has {plain} ways out and nothing to choose between them."
        yield problem(message, "Give them conditions, or probabilities.", *_rescaled(others))
    elif others and (total > 1 - TOLERANCE if plain else abs(total - 1) > TOLERANCE):
        left = ", which leaves nothing for the edge without one" if plain else ""
        message = f"The probabilities out of {step.name} add up to {total * 100:g}%{left}."
        yield problem(message, "Share 100% among its edges.", *_rescaled(others))


def _likely_next(graph: Graph, step: Step) -> Step | None:
    """The nearest step that nothing leads to and that makes no loop, or else an end."""
    entered = {edge.target for edge in graph.edges.values()} | set(graph.of_kind("start"))
    earlier = _leading_to([step.id], graph.exits)
    loose = [other for key, other in graph.steps.items() if key not in entered and key not in earlier]
    options = loose or [graph.steps[key] for key in graph.of_kind("end")]
    return min(options, key=lambda s: (s.kind == "end", abs(s.y - step.y) + abs(s.x - step.x)), default=None)


def _overlap(one: Edge, other: Edge) -> bool:
    lowest = max(0 * CENT if edge.above is None else edge.above + CENT for edge in (one, other))
    return one.admits(lowest) and other.admits(lowest)


def _rescaled(edges: list[Edge]) -> list[Json]:
    """Whole ten-thousandths that add up to one, in the proportions given."""
    weights = [edge.probability or 1 / len(edges) for edge in edges]
    parts = [max(1, round(10_000 * weight / sum(weights))) for weight in weights]
    parts[parts.index(max(parts))] += 10_000 - sum(parts)
    return [
        {"op": "connect_steps", **edge.model_dump(exclude_defaults=True), "probability": part / 10_000}
        for edge, part in zip(edges, parts, strict=True)
    ]


def _bad_paths(graph: Graph) -> Iterator[Defect]:
    visited: set[str] = set()
    for band in bands(graph):
        steps = list(reached(graph, band))
        visited.update(steps)
        case = f"A case of {graph.money(band.low)}"
        stuck = [key for key in steps if not band.exits[key] and graph.steps[key].kind != "end"]
        for key in stuck:
            message = f"{case} meets no condition out of {graph.steps[key].name}."
            yield Defect(step=key, message=message, fix="Widen a condition, or add an edge without one.")
        leaving = _leading_to([*graph.of_kind("end"), *stuck], band.exits)
        if trapped := [key for key in steps if key not in leaving]:
            message = f"{case} loops for ever around {graph.steps[trapped[-1]].name}."
            yield Defect(step=trapped[-1], message=message, fix="Add an edge that leaves the loop.")
    for key, step in graph.steps.items():
        if key not in visited:
            fix = "Connect a step to it, check the conditions on the way, or delete it."
            yield Defect(step=key, message=f"No case reaches {step.name}.", fix=fix)


def _leading_to(keys: list[str], exits: dict[str, list[Edge]]) -> dict[str, str | None]:
    sources = defaultdict(list)
    for edge in chain.from_iterable(exits.values()):
        sources[edge.target].append(edge.source)
    return walk(keys, sources.__getitem__)
