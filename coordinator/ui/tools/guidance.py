"""Which tool to call next: after any answer, and after a refusal."""

from coordinator.app.situations import situation_of
from coordinator.domain.situation import Move
from coordinator.domain.workspace import Workspace

_TOOL_FOR: dict[Move, str] = {
    "inspect": "list_conflicts",
    "plan": "create_proposal",
    "repair": "propose_repair",
    "change_need": "set_need",
    "edit": "modify_proposal",
    "discard": "discard_proposal",
    "simulate": "simulate_proposal",
    "request": "request_approval",
    "commit": "commit_proposal",
    "read_receipt": "get_receipt",
    # These are the person's to make.
    "wait": "get_changes_since",
    "relax": "get_changes_since",
    "keep": "get_changes_since",
    "settle": "get_changes_since",
    "record": "get_changes_since",
}

HINTS = {
    "commit_unsettled": "get_changes_since waits for it.",
    "approval_required": "request_approval asks, and get_changes_since waits for the answer.",
    "checks_failed": "Use modify_proposal or create_proposal.",
    "repair_first": "Call propose_repair.",
    "nothing_to_repair": "Call create_proposal.",
    "nothing_booked": "Call discard_proposal.",
    "no_proposal": "Call create_proposal, or propose_repair after a failure.",
    "details_missing": "Ask the person for them, then call set_details.",
    "not_simulated": "Call simulate_proposal.",
    "not_editable": "Call propose_undo with other needs.",
    "unknown_offer": "list_offers gives their ids.",
    "impossible": "The page shows the ways out too; get_changes_since waits for a choice made there.",
}

OUTGROWN = (
    "Its booking no longer fits, which is no failure: the plan is partial until that is replaced. "
    "propose_repair proposes the swap, keeping what still fits."
)


def next_tools(state: Workspace) -> list[str]:
    return list(dict.fromkeys(_TOOL_FOR[move] for move in situation_of(state).moves))
