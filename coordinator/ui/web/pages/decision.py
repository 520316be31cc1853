"""The approval card. It shows the very plan whose digest the approval names."""

from typing import NamedTuple

from coordinator.app.services import WorkspaceCall
from coordinator.domain.approving import holds_check, involves_real_provider
from coordinator.domain.checks import Check
from coordinator.domain.plan import Plan
from coordinator.domain.workspace import Workspace
from coordinator.ui.web.pages.scene import Scene
from shared.journal.approvals import Approval
from shared.protocol.offers import Offer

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
    holds: Check
    method: str
    """What approving takes: a click, a passkey or the terminal."""
    command: str
    seconds_left: int


def decision(scene: Scene, call: WorkspaceCall) -> Decision | None:
    state = scene.state
    if state.pending is None or state.run is None or not scene.is_being_decided:
        return None
    plan = state.run.plan
    # Under Compose the command runs inside a container, as the one that prints the sign-in link does.
    planpact = call.services.settings.link_command.removesuffix(" link")
    return Decision(
        approval=state.pending,
        proposal=state.run.proposal,
        plan=plan,
        changes=changes_since_approval(scene, plan),
        holds=holds_check(state),
        method=call.services.guard.method(involves_real_provider(state)),
        command=f"{planpact} approve {state.id} {state.pending.fingerprint}",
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


def changes_since_approval(scene: Scene, plan: Plan) -> list[str]:
    """How `plan` differs from the last one that the person approved."""
    state, old = scene.state, scene.state.approved_before
    if old is None:
        return []

    def words(offer: Offer | None) -> str:
        parts = (offer.title, scene.when(offer), scene.money(offer.price)) if offer else ("nothing",)
        return ", ".join(filter(None, parts))

    before, after = old.choices, plan.choices
    changes = [
        f"{state.label(need)}: {words(before.get(need))} → {words(after.get(need))}"
        for need in {**before, **after}
        if before.get(need) != after.get(need)
    ]
    if old.total != plan.total:
        changes.append(f"Total: {scene.money(old.total)} → {scene.money(plan.total)}")
    for verb, one, other in (("dropped", old.basis, plan.basis), ("added", plan.basis, old.basis)):
        changes += [f"Rule {verb}: {r.describe(state.scenario)}" for r in one.rules if r not in other.rules]
        locks = (need for need, pin in one.locks.items() if (need, pin) not in other.locks.items())
        changes += [f"Lock {verb}: {state.label(need)}" for need in locks]
    known = {fact.id: fact for fact in old.basis.facts}
    moved = (fact for fact in plan.basis.facts if known.get(fact.id, fact) != fact)
    changes += [f"What {fact.label} can take on has changed" for fact in moved]
    return changes or ["Nothing: the offers, the total and the rules are the same."]
