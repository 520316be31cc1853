"""Which plan the page shows. Every panel is drawn from one `Scene`, so they cannot disagree."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from coordinator.app.situations import situation_of
from coordinator.domain.checks import Check
from coordinator.domain.conditions import Choices
from coordinator.domain.evaluation import plan_of
from coordinator.domain.plan import Plan
from coordinator.domain.problem import Problem
from coordinator.domain.progress import StepState, step_states
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Proposal, Run, Workspace
from shared.models import Json
from shared.money import format_money
from shared.protocol.offers import Offer

CURRENT = "current"


class Button(NamedTuple):
    """A tool call that one click makes."""

    label: str
    tool: str
    arguments: Json


class Link(NamedTuple):
    label: str
    href: str


@dataclass(frozen=True)
class Focus:
    """The page's own state. It lives in the address, so it survives a refresh."""

    proposal: str = ""
    need: str = ""
    """The need whose offers are listed."""
    edit: str = ""
    """The need being edited."""
    rule: str = ""
    """The rule being edited."""
    kind: str = ""
    """The kind of rule being added."""
    until: str = ""
    """The newest timeline entry shown."""
    tour: str = ""
    rows: str = ""
    """`all` for every row of a long plan."""

    @classmethod
    def read(cls, query: Mapping[str, str]) -> "Focus":
        return cls(**{name: query[name][:80] for name in asdict(cls()) if name in query})

    def link(self, **changes: str) -> str:
        wanted = vars(replace(self, **changes))
        return "?" + urlencode({name: value for name, value in wanted.items() if value})


@dataclass(frozen=True)
class Scene:
    state: Workspace
    focus: Focus
    looked_up: Mapping[str, datetime] = field(default_factory=dict)

    @cached_property
    def situation(self) -> Situation:
        return situation_of(self.state)

    @property
    def problem(self) -> Problem:
        return self.situation.problem if self.proposal else self.situation.problem_now

    @cached_property
    def proposal(self) -> Proposal | None:
        """The one that the person picked, else the one that the workspace is busy with."""
        state, picked = self.state, self.focus.proposal
        if picked == CURRENT:
            return None
        if picked in state.proposals or picked in state.past_proposals:
            return state.proposal(picked)
        if state.run and (state.pending or state.is_busy):
            return state.proposal(state.run.proposal)
        return self.situation.draft

    @property
    def draft(self) -> Proposal | None:
        return self.proposal if self.proposal and self.proposal.status == "open" else None

    @property
    def editable(self) -> Proposal | None:
        return self.draft if self.draft and self.draft.kind != "undo" and self.can_change else None

    @cached_property
    def run(self) -> Run | None:
        """Of the proposal in view, if that awaits approval, is being committed or was."""
        state, name = self.state, self.proposal.id if self.proposal else ""
        is_live = state.run and state.run.proposal == name and (state.pending or state.is_committing)
        return state.run if is_live else state.commits.get(name)

    @property
    def is_being_decided(self) -> bool:
        return self.run is not None and self.run.stage == "preparing"

    @property
    def is_history(self) -> bool:
        is_under_way = self.run is not None and self.run.stage == "committing"
        return self.proposal is not None and self.draft is None and not is_under_way

    @property
    def can_change(self) -> bool:
        return not (self.is_history or self.state.is_busy)

    @property
    def current(self) -> Choices:
        return self.situation.current

    @property
    def baseline(self) -> Choices:
        return self.situation.baseline

    @property
    def baseline_name(self) -> str:
        return "Cheapest offers" if self.situation.is_unplanned else "Current plan"

    @property
    def proposals(self) -> list[Proposal]:
        """All of them, in the order of their letters."""
        made = (*self.state.past_proposals.values(), *self.state.proposals.values())
        return sorted(made, key=lambda each: (len(each.id), each.id))

    @property
    def title(self) -> str:
        if self.proposal is None:
            return "Each need’s cheapest offer" if self.situation.is_unplanned else "As things stand"
        fate = "" if not self.is_history else ", committed" if self.run else ", discarded"
        author = "you" if self.proposal.by == "human" else "the agent"
        return f"Proposal {self.proposal.id}, made by {author}{fate}"

    @property
    def choices(self) -> Choices:
        return self.proposal.choices if self.proposal else self.baseline

    @cached_property
    def plan(self) -> Plan:
        return self.run.plan if self.run else plan_of(self.state, self.choices)

    @property
    def outcomes(self) -> Sequence[StepState | None]:
        """Of each step of the plan, once its commit has started."""
        if self.run is None or self.is_being_decided:
            return [None] * len(self.plan.steps)
        return step_states(self.state, self.run)

    @cached_property
    def checks(self) -> list[Check]:
        return self.situation.checks_of(self.proposal)

    @cached_property
    def overloaded(self) -> set[str | None]:
        """The labels of the resources that a rule finds fault with."""
        return {
            each.resource
            for rule in self.problem.rules_in_force
            for each in rule.breaches(self.problem, self.choices)
        }

    @property
    def need_labels(self) -> dict[str, str]:
        return {need.id: need.label for need in self.state.scenario.needs}

    @property
    def resource_labels(self) -> dict[str, str]:
        return {name: each.label for name, each in self.state.resources.items()}

    def money(self, minor: int) -> str:
        return format_money(minor, self.state.scenario.currency)

    def when(self, offer: Offer) -> str:
        """In the offer's own zone, which is named if it is not the scenario's."""
        home = self.state.scenario.timezone
        if offer.end and offer.zone not in (None, home) and offer.end_zone in (None, offer.zone):
            return f"{offer.when(home)} {offer.end.astimezone(ZoneInfo(str(offer.zone))):%Z}"
        return offer.when(home)


@dataclass(frozen=True)
class Keyed:
    """Lets `lru_cache` keep costly work on a scene for as long as `key` stays the same."""

    key: Hashable
    scene: Scene = field(compare=False)
