"""The one place that decides what a caller may do. What has no rule is refused."""

from coordinator.accounts.roles import Role, Roles
from coordinator.accounts.rules import Rule
from shared.models import printable
from shared.refusal import Refusal
from shared.tools.dispatch import OWNER, Caller

_ENOUGH: dict[Rule, tuple[Role, ...]] = {
    "viewer": ("viewer", "approver", "holder"),
    "approver": ("approver", "holder"),
    "holder": ("holder",),
}


class Access:
    def __init__(self, roles: Roles) -> None:
        self._roles = roles

    def require(self, caller: Caller, rule: Rule | None, workspace: str | None = None) -> None:
        if refusal := self.refusal(caller, rule, workspace):
            raise refusal

    def refusal(self, caller: Caller, rule: Rule | None, workspace: str | None = None) -> Refusal | None:
        if rule in ("public", "member"):
            return None
        if rule == "owner":
            fix = "Ask the person who runs this Planpact."
            return (
                None if caller.person == OWNER else Refusal("forbidden", "Only the owner can do this.", fix)
            )
        if rule is None or workspace is None:
            fix = "Add one line for it in coordinator/accounts/rules.py."
            return Refusal("forbidden", "No rule says who may do this, so nobody may.", fix)
        role = self._roles.of(caller.person, workspace)
        if role is None:
            return no_workspace(workspace)
        if role in _ENOUGH[rule]:
            return None
        message = f"This workspace is shared with you as {role}, which does not allow this."
        return Refusal("forbidden", message, f"Ask {self._roles.holder(workspace)}, whose workspace it is.")


def no_workspace(workspace: str) -> Refusal:
    """Someone else's workspace gets the very answer that a missing one does."""
    message = f"There is no workspace {printable(workspace[:60])!r}."
    return Refusal("not_found", message, "Check the id against your list of workspaces, or open a new one.")
