"""One process as its journal tells it: the graph, its forks, the policies and the latest figures."""

from dataclasses import dataclass, field, replace
from typing import Literal

from providers.showcase.process.domain.diff import Patch
from providers.showcase.process.domain.figures import Figures
from providers.showcase.process.domain.graph import Graph
from providers.showcase.process.domain.policies import Policies
from shared.journal.approvals import APPROVAL_EVENTS, Approving
from shared.journal.drafts import Direction, Draft
from shared.journal.events import Change, Event, Stamp
from shared.journal.locks import LOCK_EVENTS, Locking
from shared.models import Json
from shared.words import capitalised

KEPT_SIMULATIONS = 50
Template = Literal["blank", "refund"]


@dataclass(frozen=True)
class Fork:
    name: str
    purpose: str
    base: Graph
    graph: Graph
    unwatched: bool = False
    """An agent edited it while no refund policy was on."""

    @property
    def subject(self) -> str:
        return f"fork {self.name}"


@dataclass
class Studio(Approving, Locking):
    name: str = ""
    template: Template = "blank"
    draft: Draft[Graph] = field(default_factory=lambda: Draft(Graph()))
    policies: Policies = field(default_factory=Policies)
    forks: dict[str, Fork] = field(default_factory=dict)
    simulations: dict[str, Figures] = field(default_factory=dict)
    """By the graph's meaning: figures are never shown for another graph, and undo brings them back."""

    @property
    def graph(self) -> Graph:
        return self.draft.present

    def graph_of(self, fork: str | None) -> Graph:
        return self.forks[fork].graph if fork else self.graph

    def figures(self, fork: str | None = None) -> Figures | None:
        return self.simulations.get(self.graph_of(fork).meaning)

    def is_stale(self, fork: Fork) -> bool:
        return fork.base.meaning != self.graph.meaning

    @property
    def awaited(self) -> Fork | None:
        """The fork that the person is asked to apply."""
        subject = self.pending.subject if self.pending else None
        return next((fork for fork in self.forks.values() if fork.subject == subject), None)

    @property
    def phase(self) -> str:
        if self.pending:
            return "awaiting_approval"
        return "simulated" if self.figures() else "current"

    def summary(self) -> Json:
        return {"name": self.name, "steps": len(self.graph.steps), "phase": self.phase}


class ProcessOpened(Event):
    name: str
    template: Template
    patch: Patch

    def apply(self, state: Studio, stamp: Stamp) -> None:
        state.name, state.template, state.draft = self.name, self.template, Draft(self.patch.onto(Graph()))

    def describe(self) -> Change:
        return Change(f"Opened {self.name}")


class Described(Event):
    text: str
    before: Json | None = None
    after: Json | None = None
    lines: tuple[str, ...] = ()

    def describe(self) -> Change:
        return Change(capitalised(self.text), self.before, self.after)

    def particulars(self) -> list[str]:
        return [capitalised(line) for line in self.lines]


class ProcessRenamed(Described):
    name: str

    def apply(self, state: Studio, stamp: Stamp) -> None:
        state.name = self.name


class GraphEdited(Described):
    fork: str | None
    patch: Patch

    def apply(self, state: Studio, stamp: Stamp) -> None:
        graph = self.patch.onto(state.graph_of(self.fork))
        if self.fork:
            fork, freely = state.forks[self.fork], state.policies.approval_above is None
            unwatched = fork.unwatched or (freely and stamp.actor == "agent")
            state.forks[self.fork] = replace(fork, graph=graph, unwatched=unwatched)
        else:
            state.draft = state.draft.edited(graph)


class HistoryStepped(Described):
    direction: Direction

    def apply(self, state: Studio, stamp: Stamp) -> None:
        state.draft = state.draft.stepped(self.direction)


class PoliciesSet(Described):
    policies: Policies

    def apply(self, state: Studio, stamp: Stamp) -> None:
        state.policies = self.policies


class Simulated(Described):
    meaning: str
    figures: Figures

    def apply(self, state: Studio, stamp: Stamp) -> None:
        if not self.figures.counted:
            return
        others = [entry for entry in state.simulations.items() if entry[0] != self.meaning]
        state.simulations = dict([*others, (self.meaning, self.figures)][-KEPT_SIMULATIONS:])


class ForkOpened(Event):
    name: str
    purpose: str

    def apply(self, state: Studio, stamp: Stamp) -> None:
        state.forks[self.name] = Fork(self.name, self.purpose, state.graph, state.graph)

    def describe(self) -> Change:
        return Change(f"Opened fork {self.name}" + (f": {self.purpose}" if self.purpose else ""))


class ForkClosed(Event):
    name: str
    outcome: Literal["applied", "discarded"]

    def apply(self, state: Studio, stamp: Stamp) -> None:
        del state.forks[self.name]

    def describe(self) -> Change:
        return Change(f"Closed fork {self.name}", "open", self.outcome)


EVENTS = (
    *(ProcessOpened, GraphEdited, HistoryStepped, PoliciesSet, Simulated, ForkOpened, ForkClosed),
    ProcessRenamed,
    *APPROVAL_EVENTS,
    *LOCK_EVENTS,
)
