"""Rules over a whole plan. Each kind is one class, with its check and its constraints side by side."""

from typing import Annotated, get_args

from pydantic import Field

from coordinator.domain.rules.amounts import Budget, Limit
from coordinator.domain.rules.base import Rule
from coordinator.domain.rules.capacity import Capacity, Skills
from coordinator.domain.rules.clock import DailyWindow, Deadline
from coordinator.domain.rules.delivery import DeliveryDate
from coordinator.domain.rules.sequence import NoOverlap, Order

AnyRule = Annotated[
    Budget | DailyWindow | NoOverlap | Order | Deadline | Limit | Capacity | Skills | DeliveryDate,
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
    "Capacity",
    "DailyWindow",
    "Deadline",
    "DeliveryDate",
    "Limit",
    "NoOverlap",
    "Order",
    "Rule",
    "Skills",
]
