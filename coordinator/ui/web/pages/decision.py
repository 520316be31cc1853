"""The approval card. It shows the very plan whose digest the approval names."""

from typing import NamedTuple

from coordinator.app.services import WorkspaceCall
from coordinator.domain.approving import holds_check, involves_real_provider
from coordinator.domain.checks import Check
from coordinator.domain.plan import Plan
from coordinator.ui.web.pages.scene import Scene
from coordinator.ui.web.pages.steps import StepRow, changes_since_approval, plan_rows
from shared.journal.approvals import Approval


class Decision(NamedTuple):
    approval: Approval
    proposal: str
    plan: Plan
    rows: list[StepRow]
    changes: list[str]
    holds: Check
    method: str
    """What approving takes: a click, a passkey or the terminal."""
    command: str
    seconds_left: int


def decision(scene: Scene, call: WorkspaceCall) -> Decision | None:
    state = scene.state
    if state.pending is None or state.run is None:
        return None
    plan = state.run.plan
    # Under Compose the command runs inside a container, as the one that prints the sign-in link does.
    planpact = call.services.settings.link_command.removesuffix(" link")
    return Decision(
        approval=state.pending,
        proposal=state.run.proposal,
        plan=plan,
        rows=plan_rows(scene, plan),
        changes=changes_since_approval(scene, plan),
        holds=holds_check(state),
        method=call.services.guard.method(involves_real_provider(state)),
        command=f"{planpact} approve {state.id} {state.pending.fingerprint}",
        seconds_left=max(0, int((state.pending.expires_at - call.now).total_seconds())),
    )
