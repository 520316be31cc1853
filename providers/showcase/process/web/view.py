"""What the studio's page shows, for the fork and the selection that its address names."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple, get_args

from providers.showcase.process.domain import forks
from providers.showcase.process.domain.diff import Difference, differences
from providers.showcase.process.domain.figures import DEFAULT_CASES, DEFAULT_SEED, MAX_CASES, Figures, Queue
from providers.showcase.process.domain.graph import Currency, Edge, Graph, Kind, Step
from providers.showcase.process.domain.layout import spot_near
from providers.showcase.process.domain.policies import LOCKABLE, locked_fields, proof_statement
from providers.showcase.process.domain.state import Fork, GraphEdited, Studio
from providers.showcase.process.domain.validation import Defect, problems, unused_id
from providers.showcase.process.domain.wording import edge_terms, effort_terms, step_terms
from providers.showcase.process.tools import TOOLS
from providers.showcase.process.tools.scope import StudioCall
from providers.showcase.process.web.drawing import Drawing, draw
from shared.journal.events import Event, Stamp
from shared.models import Json

SCREENFUL = 900


class Review(NamedTuple):
    fork: Fork
    changes: list[Difference]
    comparison: list[tuple[str, str, str]]
    staleness: str


@dataclass
class View:
    state: Studio
    fork: Fork | None
    graph: Graph
    step: Step | None
    edge: Edge | None
    refused_path: list[str]
    latest: tuple[Stamp, Event]
    tools: Json

    currencies = get_args(Currency)
    lockable = LOCKABLE
    max_cases = MAX_CASES

    @property
    def base(self) -> str:
        return f"/p/{self.state.id}"

    @property
    def editable(self) -> bool:
        return not (self.fork and self.state.is_stale(self.fork))

    @property
    def scope(self) -> Json:
        """What makes an action, or an address, be about the fork that is shown."""
        return {"fork": self.fork.name} if self.fork else {}

    def form_id(self, name: str) -> str:
        """Text typed about a fork must never turn up in a form about the process."""
        return f"{name}.{self.fork.name}" if self.fork else name

    def review(self, fork: Fork) -> Review:
        stale = forks.staleness(self.state, fork) if self.state.is_stale(fork) else ""
        return Review(fork, forks.changes(self.state, fork), forks.comparison(self.state, fork), stale)

    @cached_property
    def drawn(self) -> Graph:
        """A fork is drawn with what it removes, beside it if something else has taken the place."""
        if self.fork is None:
            return self.graph
        steps = dict(self.graph.steps)
        for key, step in self.fork.base.steps.items():
            if key not in steps:
                steps[key] = step.at(*spot_near(steps.values(), step.x, step.y))
        return Graph(steps, {**self.fork.base.edges, **self.graph.edges}, self.graph.demand)

    @cached_property
    def refused_edges(self) -> list[Edge]:
        """Along the path that a refusal named. The edge that was refused is not in the graph."""
        return [Edge(source=source, target=target) for source, target in pairwise(self.refused_path)]

    @cached_property
    def drawing(self) -> Drawing:
        return draw(self.drawn.steps.values(), [*self.drawn.edges.values(), *self.refused_edges])

    @property
    def is_tall(self) -> bool:
        return self.drawing.height > SCREENFUL

    @cached_property
    def marks(self) -> dict[str, str]:
        return {d.key: d.mark for d in differences(self.fork.base, self.graph)} if self.fork else {}

    @cached_property
    def problems(self) -> list[Defect]:
        return problems(self.graph)

    @cached_property
    def figures(self) -> Figures | None:
        return self.state.simulations.get(self.graph.meaning)

    @cached_property
    def queues(self) -> dict[str, Queue]:
        return {queue.step: queue for queue in self.figures.queues} if self.figures else {}

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {q.step: rank for rank, q in enumerate(self.figures.bottlenecks, 1)} if self.figures else {}

    @property
    def run(self) -> Json:
        """The next simulation repeats the settings of the latest, so that figures stay comparable."""
        latest = self.figures or next(reversed(self.state.simulations.values()), None)
        cases, seed = (latest.cases, latest.seed) if latest else (DEFAULT_CASES, DEFAULT_SEED)
        return {"cases": cases, "seed": seed, **self.scope}

    @cached_property
    def touched(self) -> list[str]:
        """The steps of the agent's edit, if that was the last thing to happen."""
        stamp, event = self.latest
        if (
            stamp.actor != "agent"
            or not isinstance(event, GraphEdited)
            or event.fork != self.scope.get("fork")
        ):
            return []
        return [key for key, _ in event.patch.steps]

    @property
    def proof(self) -> str:
        threshold = self.state.policies.approval_above
        return "" if threshold is None else proof_statement(self.state.graph, threshold)

    def palette(self) -> dict[Kind, Json]:
        """The arguments of each Add button. A new step follows the selected one."""
        kinds = [kind for kind in get_args(Kind) if kind != "start" or not self.graph.of_kind("start")]
        after = self.step.id if self.step and self.step.kind != "end" else None
        return {
            kind: {
                "id": (key := unused_id(self.graph, kind)),
                "kind": kind,
                "name": key.replace("_", " ").title(),
                "after": None if kind == "start" else after,
                **self.scope,
            }
            for kind in kinds
        }

    @property
    def fork_name(self) -> str:
        return next(name for n in count(1) if (name := f"trial-{n}") not in self.state.forks)

    def locked_fields(self, step: Step) -> list[str]:
        return locked_fields(self.state.locks, step)

    def connectable(self, step: Step) -> list[Step]:
        taken = {step.id, *self.graph.of_kind("start"), *(edge.target for edge in self.graph.exits[step.id])}
        return [] if step.kind == "end" else [s for key, s in self.graph.steps.items() if key not in taken]

    def effort(self, step: Step) -> str:
        return " · ".join(effort_terms(self.drawn, step))

    def terms(self, item: Step | Edge) -> str:
        if isinstance(item, Edge):
            return edge_terms(self.drawn, item)
        return " · ".join(step_terms(self.drawn, item))


def studio_view(call: StudioCall, query: Mapping[str, str]) -> View:
    state = call.state
    fork = state.forks.get(query.get("fork", ""))
    graph = fork.graph if fork else state.graph
    editable = Graph() if fork and state.is_stale(fork) else graph
    path = dict.fromkeys(query.get("path", "").split(","))
    return View(
        state=state,
        fork=fork,
        graph=graph,
        step=editable.steps.get(query.get("step", "")),
        edge=editable.edges.get(query.get("edge", "")),
        refused_path=[key for key in path if key in graph.steps],
        latest=call.latest(1)[0],
        tools=TOOLS.listing(call),
    )
