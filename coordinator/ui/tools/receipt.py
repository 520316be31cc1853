"""The receipt as an agent may read it: the summary, and never the entries with their refs and mandates."""

from typing import Literal

from pydantic import Field

from coordinator.app.services import WorkspaceCall
from coordinator.domain.workspace import Workspace
from coordinator.receipt import wording
from coordinator.receipt.document import summary_of
from coordinator.ui.tools.rows import present
from shared.models import Json
from shared.refusal import Refusal
from shared.tools.envelope import Reply
from shared.tools.paging import ROWS_BUDGET, Paged, page, size
from shared.tools.registry import Toolset

tools = Toolset[WorkspaceCall]()

_SECTIONS = {
    "itinerary": wording.item_rows,
    "setbacks": wording.setback_rows,
    "settlements": wording.settlement_rows,
    "approvals": wording.approval_rows,
}


class GetReceipt(Paged):
    section: Literal["itinerary", "setbacks", "settlements", "approvals"] = Field(
        default="itinerary",
        description="What is booked; what failed and was recovered; what was settled by hand; who approved.",
    )


def nothing_tried(state: Workspace) -> Refusal | None:
    if state.has_committed or state.is_committing:
        return None
    return Refusal("no_receipt", "Nothing has been committed yet.", "Commit an approved proposal first.")


@tools.add("Get the receipt", read_only=True, untrusted=True, unavailable=lambda c: nothing_tried(c.state))
def get_receipt(call: WorkspaceCall, arguments: GetReceipt) -> Reply:
    """Read what is booked and what it cost, what failed and how it was recovered, and how each approval
    was given. data.links are for the person: the printable itinerary, the signed JSON and the calendar."""
    state = call.state
    summary = summary_of(call.store.journal.read(state.id, limit=state.version))
    data: Json = {}
    if not arguments.offset and arguments.section == "itinerary":
        link = f"{call.services.page(state.id)}/receipt"
        totals = {
            name.lower().replace(" ", "_"): amount for name, amount in wording.total_rows(summary).items()
        }
        data = {**totals, "links": {"page": link, "json": f"{link}.json", "calendar": f"{link}.ics"}}
    rows = [present(row) for row in _SECTIONS[arguments.section](summary)]
    budget = ROWS_BUDGET - size(data)
    return Reply(summary.headline, data | page(arguments.section, rows, arguments.offset, budget))
