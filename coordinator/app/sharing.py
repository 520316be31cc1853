"""Giving someone else a say in a workspace: by choice, or because of a spending limit."""

from coordinator.accounts.roles import Shared
from coordinator.app.constraining import consent
from coordinator.app.services import WorkspaceCall
from coordinator.domain import countersigning
from coordinator.domain.events.people import WorkspaceShared
from shared.models import Json
from shared.refusal import Refusal


def share(call: WorkspaceCall, name: str, role: Shared | None, passkey: Json | None) -> str:
    """Returns the name as it is kept. Taking access away needs no passkey, as revoking needs none."""
    accounts, workspace = call.services.accounts, call.state.id
    person = accounts.people.get(name).name
    if person == call.caller.person:
        raise Refusal("invalid_input", "This workspace is yours already.", "Name someone else.")
    if accounts.roles.of(person, workspace) == role:
        return person
    if role and call.caller.channel == "page":
        consent(call, passkey, action="share_workspace", name=person, role=role)
    # In this order, a crash never leaves someone with access that the journal does not show.
    if role is None:
        accounts.roles.take(person, workspace)
    call.change(lambda _: [WorkspaceShared(person=person, role=role)])
    if role:
        accounts.roles.give(person, workspace, role)
    return person


def apply_limit(call: WorkspaceCall) -> None:
    """Puts the open request under its holder's limit, and lets the second approver in if it is above it."""
    accounts, workspace = call.services.accounts, call.state.id
    holder = accounts.roles.holder(workspace)
    if holder and (limit := accounts.people.get(holder).limit):
        call.state = call.store.change(
            workspace, "system", lambda now: countersigning.state_limit(now, limit)
        )
    needed = countersigning.two_needed(call.state)
    if needed and accounts.roles.of(approver := needed.limit.approver, workspace) in (None, "viewer"):
        shared = WorkspaceShared(person=approver, role="approver")
        call.state = call.store.change(workspace, "system", lambda _: [shared])
        accounts.roles.give(approver, workspace, "approver")
