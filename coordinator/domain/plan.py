"""What the person is shown and approves. Its digest is the fingerprint."""

from pydantic import Field

from coordinator.domain.cancellation import Cancellation, cancellation_at
from coordinator.domain.rules import AnyRule
from coordinator.domain.scenario import Need
from shared.canonical import digest
from shared.models import Model
from shared.protocol.messages import Action, Guarantee
from shared.protocol.offers import Offer, Resource


class Step(Model):
    action: Action
    need: str
    offer: Offer
    fee: int = 0
    booking: int | None = None
    """For a cancel, the reservation's number. Refs stay out of the fingerprint."""
    details: dict[str, str] = {}  # noqa: RUF012
    """For a booking, what its provider is told about whom it is for."""

    applies: Cancellation | None = Field(default=None, exclude_if=lambda value: value is None)
    """What cancelling costs now, where time has moved that on from the offer's first terms."""
    order: int | None = Field(default=None, exclude_if=lambda value: value is None)
    """Its wave, in a plan where one need must be booked after another."""
    guarantee: Guarantee = Field(default="held", exclude_if=lambda value: value == "held")
    """For a booking, what its provider can promise."""

    @property
    def cancellation(self) -> Cancellation:
        return self.applies or cancellation_at(self.offer)

    @property
    def refund(self) -> int:
        return max(self.offer.price - self.fee, 0)

    @property
    def wave(self) -> int:
        if self.order is not None:
            return self.order
        return 2 if self.action == "cancel" else int(self.cancellation.final)


class Basis(Model):
    """What a plan was checked against."""

    rules: tuple[AnyRule, ...]
    locks: dict[str, tuple[str, str] | None]
    facts: tuple[Resource, ...]
    needs: tuple[Need, ...] = ()


class Plan(Model):
    workspace: str
    basis: Basis
    keeps: dict[str, Offer]
    """The bookings and standing arrangements that it builds on."""
    steps: tuple[Step, ...]
    total: int
    currency: str

    def fingerprint(self) -> str:
        return digest(self.as_json())

    @property
    def confirms(self) -> list[Step]:
        return [step for step in self.steps if step.action == "confirm"]

    @property
    def restored(self) -> set[str]:
        """The needs that go back to how they stood, once their booking is cancelled."""
        return {
            step.need for step in self.cancels if step.need in self.keeps and self.keeps[step.need].standing
        }

    @property
    def cancels(self) -> list[Step]:
        return [step for step in self.steps if step.action == "cancel"]

    @property
    def refund(self) -> int:
        return sum(step.refund for step in self.cancels)

    @property
    def fees(self) -> int:
        return sum(step.fee for step in self.cancels)

    @property
    def choices(self) -> dict[str, Offer]:
        return {**self.keeps, **{step.need: step.offer for step in self.confirms}}
