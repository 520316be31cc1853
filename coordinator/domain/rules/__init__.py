"""Rules over a whole plan. Each kind is one class, with its check and its constraints side by side."""

from typing import Annotated, get_args

from pydantic import Field

from coordinator.domain.rules.amounts import Budget, Limit
from coordinator.domain.rules.base import Rule
from coordinator.domain.rules.busy import Busy
from coordinator.domain.rules.capacity import Capacity, Skills
from coordinator.domain.rules.clock import Deadline, Earliest
from coordinator.domain.rules.counting import Count
from coordinator.domain.rules.daily import DailyWindow
from coordinator.domain.rules.delivery import DeliveryDate
from coordinator.domain.rules.likeness import Different, Same
from coordinator.domain.rules.overlap import NoOverlap
from coordinator.domain.rules.places import Near
from coordinator.domain.rules.sequence import During, Order
from coordinator.domain.rules.tags import Cover, Match

AnyRule = Annotated[
    Budget
    | DailyWindow
    | NoOverlap
    | Order
    | During
    | Earliest
    | Deadline
    | Busy
    | Limit
    | Count
    | Match
    | Same
    | Different
    | Cover
    | Near
    | Capacity
    | Skills
    | DeliveryDate,
    Field(discriminator="kind"),
]
"""Adding a class here registers its kind."""
KINDS: dict[str, type[Rule]] = {
    rule.model_fields["kind"].default: rule for rule in get_args(get_args(AnyRule)[0])
}

__all__ = [
    "KINDS",
    "AnyRule",
    "Budget",
    "Busy",
    "Capacity",
    "Count",
    "Cover",
    "DailyWindow",
    "Deadline",
    "DeliveryDate",
    "Different",
    "During",
    "Earliest",
    "Limit",
    "Match",
    "Near",
    "NoOverlap",
    "Order",
    "Rule",
    "Same",
    "Skills",
]
