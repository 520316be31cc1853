"""The approval card. It shows the very plan whose digest the approval names."""

from typing import NamedTuple

from coordinator.app.risks import risk_of
from coordinator.app.services import WorkspaceCall
from coordinator.domain.approving import holds_check, involves_real_provider
from coordinator.domain.checks import Check
from coordinator.domain.countersigning import two_needed
from coordinator.domain.plan import Plan
from coordinator.domain.workspace import Workspace
from coordinator.ui.web.pages.scene import Scene
from coordinator.wording.guarantees import weaker_guarantees
from coordinator.wording.needs import changes_since_approval, details_sent
from coordinator.wording.people import second_approval
from coordinator.wording.risk import risk_in_brief
from coordinator.wording.terms import all_or_nothing
from shared.journal.approvals import Approval

_ENDINGS = {
    "rejected": "You rejected {}.",
    "revoked": "You revoked the approval of {}.",
    "expired": "The approval of {} has expired.",
    "void": "The approval of {} is void.",
}


class Decision(NamedTuple):
    approval: Approval
    proposal: str
    plan: Plan
    changes: list[str]
    details: list[str]
    guarantees: list[str]
    all_or_nothing: list[str]
    """What that choice would also approve. Empty where there is no such choice."""
    risk: str
    holds: Check
    method: str
    """What approving takes: a click, a passkey or the terminal."""
    command: str
    second: str
    """Whose approval a spending limit also asks for."""
    waits_for_another: bool
    """This person's approval would add nothing to the first of two."""
    seconds_left: int


def decision(scene: Scene, call: WorkspaceCall) -> Decision | None:
    state = scene.state
    if state.pending is None or state.run is None or not scene.is_being_decided:
        return None
    plan, needed = state.run.plan, two_needed(state)
    return Decision(
        approval=state.pending,
        proposal=state.run.proposal,
        plan=plan,
        changes=changes_since_approval(state, plan),
        details=details_sent(state, plan),
        guarantees=weaker_guarantees(state, plan),
        all_or_nothing=all_or_nothing(state, plan),
        risk=risk_in_brief(risk) if (risk := risk_of(state, state.proposal(state.run.proposal))) else "",
        holds=holds_check(state),
        method=call.services.guard.method(call.caller.person, involves_real_provider(state)),
        second=second_approval(state),
        waits_for_another=needed is not None and not needed.awaits(call.caller.person),
        command=call.services.settings.command(f"approve {state.id} {state.pending.fingerprint}"),
        seconds_left=max(0, int((state.pending.expires_at - call.now).total_seconds())),
    )


def ended(state: Workspace) -> str:
    """Why the last request came to nothing. It stops being news once the person has moved on."""
    approval, run = state.approval, state.run
    if approval is None or run is None or approval.status not in _ENDINGS or run.stage == "committed":
        return ""
    drafts = state.fresh_proposals
    is_news = drafts[-1].id == run.proposal if drafts else run.stage != "preparing" and bool(state.shortfalls)
    return f"{_ENDINGS[approval.status].format(approval.subject)} {approval.reason}" if is_news else ""
