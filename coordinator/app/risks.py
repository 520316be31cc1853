"""Each proposal's risk run, worked out once for the page, the tools and the terminal."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock

from coordinator.app.services import WorkspaceCall
from coordinator.domain.conditions import Choices
from coordinator.domain.evaluation import problem_of
from coordinator.domain.events.setting import OverrunAssumed
from coordinator.domain.risk import Risk, risk_run
from coordinator.domain.scenario import Overrun
from coordinator.domain.workspace import Proposal, Workspace


@dataclass
class _Run:
    """An open page asks for a risk while the tool is still working it out, and waits for that."""

    lock: Lock = field(default_factory=Lock)
    risk: Risk | None = None


def risk_of(state: Workspace, proposal: Proposal) -> Risk | None:
    """People's work always has a risk to show. Other plans have one once they are simulated."""
    if proposal.kind == "undo" or not (proposal.simulated or state.resources):
        return None
    return risk_for(state, proposal.choices)


def risk_for(state: Workspace, choices: Choices, seed: int = 0) -> Risk:
    # Locks, holds, fresh offers and other proposals do not move the risk.
    chosen = tuple((need, offer.model_dump_json()) for need, offer in choices.items())
    held_to = *(each.rule for each in state.rules.values()), *state.resources.values()
    paid = state.fees_paid, *(each.offer.key for each in state.bookings.values())
    key = state.id, chosen, held_to, paid, state.needs_changed, state.scenario.overrun
    with (run := _run(key, seed)).lock:
        run.risk = run.risk or risk_run(problem_of(state), choices, seed)
        return run.risk


@lru_cache(maxsize=64)
def _run(key: Hashable, seed: int) -> _Run:
    return _Run()


def assume(call: WorkspaceCall, overrun: Overrun) -> None:
    call.change(lambda state: [] if state.scenario.overrun == overrun else [OverrunAssumed(overrun=overrun)])
