"""How two graphs differ: as a patch for the journal, and in words for people."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, TypeVar

from providers.showcase.process.domain.graph import Demand, Edge, Graph, Step
from providers.showcase.process.domain.wording import edge_terms, step_terms
from shared.journal.events import Change
from shared.models import Json, Model

T = TypeVar("T")
NAMED_IN_SUMMARY = 3


class Patch(Model):
    """None stands for a removal."""

    steps: tuple[tuple[str, Step | None], ...]
    edges: tuple[tuple[str, Edge | None], ...]
    demand: Demand | None

    @property
    def is_empty(self) -> bool:
        return not (self.steps or self.edges or self.demand)

    def onto(self, graph: Graph) -> Graph:
        steps = {key: step for key, step in {**graph.steps, **dict(self.steps)}.items() if step}
        edges = {key: edge for key, edge in {**graph.edges, **dict(self.edges)}.items() if edge}
        return Graph(steps, edges, self.demand or graph.demand)


def patch_between(old: Graph, new: Graph) -> Patch:
    demand = new.demand if new.demand != old.demand else None
    return Patch(steps=_changed(old.steps, new.steps), edges=_changed(old.edges, new.edges), demand=demand)


def _changed(old: Mapping[str, T], new: Mapping[str, T]) -> tuple[tuple[str, T | None], ...]:
    return tuple((key, new.get(key)) for key in {**old, **new} if old.get(key) != new.get(key))


class Difference(NamedTuple):
    mark: Literal["+", "~", "-"]
    key: str
    """The id of the step or the edge; empty for demand."""
    subject: str
    detail: str = ""
    before: Json | None = None
    after: Json | None = None

    def __str__(self) -> str:
        verb = {"+": "added", "~": "changed", "-": "removed"}[self.mark]
        return f"{verb} {self.subject}" + (f" ({self.detail})" if self.detail else "")


def differences(old: Graph, new: Graph) -> list[Difference]:
    """Changes of meaning. Positions are left out."""
    found = list(_altered("", "demand", old.demand, new.demand))
    for key, step in _changed(old.steps, new.steps):
        if step is None:
            found.append(Difference("-", key, old.steps[key].name))
        elif key in old.steps:
            found += _altered(key, old.steps[key].name, old.steps[key].at(0, 0), step.at(0, 0))
        else:
            found.append(Difference("+", key, step.name, ", ".join([step.kind, *step_terms(new, step)])))
    for key, edge in _changed(old.edges, new.edges):
        if edge is None:
            found.append(Difference("-", key, old.route(old.edges[key].source, old.edges[key].target)))
        elif key in old.edges:
            found += _altered(key, new.route(edge.source, edge.target), old.edges[key], edge)
        else:
            found.append(Difference("+", key, new.route(edge.source, edge.target), edge_terms(new, edge)))
    return found


def _altered(key: str, subject: str, old: Model, new: Model) -> Iterator[Difference]:
    was = old.as_json()
    if after := {name: value for name, value in new.as_json().items() if value != was[name]}:
        parts = (f"{n.replace('_', ' ')} {_shown(n, was[n])} → {_shown(n, after[n])}" for n in after)
        yield Difference("~", key, subject, ", ".join(parts), {name: was[name] for name in after}, after)


def _shown(field: str, value: object) -> str:
    if (field, value) == ("capacity", 0):
        return "unlimited"
    if value is None or value == "":
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)


def summarise(old: Graph, new: Graph) -> Change:
    found = differences(old, new)
    if not found:
        moved = [step.name for key, step in new.steps.items() if step != old.steps[key]]
        return Change(f"moved {moved[0] if len(moved) == 1 else f'{len(moved)} steps'}")
    named = found[:NAMED_IN_SUMMARY]
    text = "; ".join(str(d if len(found) == 1 else d._replace(detail="")) for d in named)
    more = f"; and {len(found) - len(named)} more" if len(found) > len(named) else ""
    altered = {d.key or d.subject: d for d in named if d.after}
    before, after = {k: d.before for k, d in altered.items()}, {k: d.after for k, d in altered.items()}
    return Change(text + more, before or None, after or None)


def logged(old: Graph, new: Graph, lead: str = "") -> Json:
    """The fields of an event that describe this change."""
    text, before, after = summarise(old, new)
    lines = [str(difference) for difference in differences(old, new)]
    return {"text": lead + text, "before": before, "after": after, "lines": lines if lines[1:] else []}
