"""A summary as format 1 stated it, so that the receipts of 0.1.0 go on verifying."""

from coordinator.domain.workspace import Workspace
from coordinator.receipt.summary import Facts
from shared.models import Json

_FIELDS = {
    "itinerary": "need label status provider offer title detail quantity start end zone end_zone price final "
    "cancel_fee fee_paid number approval",
    "approvals": "number proposal fingerprint total steps asked_by how granted_at committed_by "
    "outcome reason",
    "setbacks": "entry at need label provider title action approval kind causes recovery",
    "totals": "currency already_spent bookings fees total",
    "whole": "workspace title timezone as_of providers private_until",
}


def as_format_1(facts: Facts, state: Workspace) -> Json:
    now = facts.as_json()
    lists = {name: [_only(name, row) for row in now[name]] for name in ("itinerary", "approvals", "setbacks")}
    # Of two bookings for one need, the older always counted as the surplus one.
    newest = {each.need: each.number for each in state.reservations.values() if each.is_booked}
    for item in lists["itinerary"]:
        if item["status"] in ("booked", "surplus"):
            item["status"] = "booked" if item["number"] == newest[item["need"]] else "surplus"
    # A cancelled need was a gap only if the last plan wanted it.
    wanted = state.last_commit.plan.choices if state.last_commit else {}
    undone = {item.need for item in facts.itinerary} - wanted.keys()
    gaps = [{"need": gap.need, "label": gap.label} for gap in facts.gaps if gap.need not in undone]
    return _only("whole", now) | lists | {"gaps": gaps, "totals": _only("totals", now["totals"])}


def _only(part: str, row: Json) -> Json:
    return {name: row[name] for name in _FIELDS[part].split()}
