"""The person's controls over a workspace's simulated providers."""

from functools import cache

from coordinator.app.services import HomeCall, WorkspaceCall
from coordinator.domain.events.setting import SimulationAltered
from coordinator.domain.workspace import Workspace
from shared.models import Json
from shared.protocol.messages import AT_ONCE
from shared.refusal import Refusal
from shared.tools.dispatch import OWNER
from shared.workdays import Days


def simulated_providers(state: Workspace) -> list[str]:
    return [provider.name for provider in state.providers.values() if provider.sandbox]


def arm_fault(call: WorkspaceCall, name: str, fault: str | None) -> str:
    """With no fault, clears what is armed. Returns what the journal now says."""
    provider = call.state.providers[name]
    call.services.simulations.control(provider, "fault", {"fault": fault})
    if fault in AT_ONCE:
        text = _record(call, f"Set off {fault} at {provider.title}")
        call.state = call.services.watcher.look_now(call.state, name)
        return text
    return _record(
        call, f"Armed {fault} at {provider.title}" if fault else f"Cleared the fault at {provider.title}"
    )


def set_absence(call: WorkspaceCall, resource: str, absent: bool, days: Days | None = None) -> str:
    state, services = call.state, call.services
    simulated = (name for name in state.scenario.facts_from if state.providers[name].sandbox)
    keeper = next((name for name in simulated if resource in services.reader.resources_at(state, name)), None)
    if keeper is None:
        raise Refusal(
            "not_simulated", "A real provider keeps this person's record.", "Mark the absence there."
        )
    marked = {"resource": resource, "absent": absent, "days": days and days.as_json()}
    services.simulations.control(state.providers[keeper], "absence", marked)
    now = f"{'unavailable' if absent else 'available'} {days or ''}".strip()
    text = _record(call, f"Marked {state.resources[resource].label} {now}")
    call.state = services.reader.refresh_facts(call.state)
    return text


def _record(call: WorkspaceCall, text: str) -> str:
    call.change(lambda _: [SimulationAltered(text=text)])
    return text


def ledger(call: HomeCall, provider: str, workspace: str | None) -> list[Json]:
    """Its rows carry refs, so only the holder gets them. Those of no workspace are the owner's."""
    services = call.services
    if workspace:
        state = services.workspaces.get(workspace, call.caller, "holder")
        pinned = state.providers.get(provider)
        return services.simulations.ledger(provider, pinned.sandbox if pinned else state.sandbox)

    @cache
    def holder(sandbox: str) -> str | None:
        name, _, key = sandbox.partition("--")
        return services.accounts.roles.holder(name) or (None if key else OWNER)

    rows = services.simulations.ledger(provider, None)
    return [row for row in rows if holder(row["sandbox"]) == call.caller.person]
