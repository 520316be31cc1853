"""The holder's actions that bring their account into a workspace."""

from typing import Literal

from pydantic import Field

from coordinator.accounts.people import Name
from coordinator.app import needs, sharing
from coordinator.app.services import WorkspaceCall
from coordinator.ui.tools.inputs import Guarded
from shared.refusal import Refusal
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset
from shared.words import listed

tools = Toolset[WorkspaceCall]()


class Share(Write, Guarded):
    name: Name
    role: Literal["viewer", "approver", "none"] = Field(description="`none` stops sharing.")


@tools.add("Share the workspace", human_only=True)
def share_workspace(call: WorkspaceCall, arguments: Share) -> Reply:
    """Let someone see this workspace, or also approve in it. They see its details too."""
    role = None if arguments.role == "none" else arguments.role
    name = sharing.share(call, arguments.name, role, arguments.passkey)
    return Reply(f"Shared with {name}, as {role}." if role else f"{name} has no access to it now.")


@tools.add("Use my saved details", human_only=True)
def use_saved_details(call: WorkspaceCall, arguments: Write) -> Reply:
    """Fill in, from the person's saved details, those that a provider here asks for and that are missing."""
    found = needs.saved_details(call)
    if not found:
        raise Refusal("nothing_to_do", "None of your saved details is missing here.", "See your account.")
    needs.set_details(call, found)
    return Reply(f"Filled in: {listed(list(found))}.")
