"""A spending limit, above which a plan needs two people."""

from typing import NamedTuple

from coordinator.domain.plan import Plan
from coordinator.domain.unknown_terms import is_stand_in
from shared.models import Model
from shared.money import format_money


class Limit(Model):
    amount: int
    currency: str
    approver: str

    @property
    def text(self) -> str:
        return format_money(self.amount, self.currency)

    def is_exceeded_by(self, plan: Plan) -> bool:
        """The total includes what is kept, so booking in small steps does not get round it.

        There are no exchange rates, so any cost in another currency counts as above it.
        So does a booking whose price is not known.
        """
        allowed = self.amount if plan.currency == self.currency else 0
        return bool(plan.confirms) and (plan.total > allowed or any(map(is_stand_in, plan.keeps.values())))


class Endorsement(NamedTuple):
    person: str
    all_or_nothing: bool
