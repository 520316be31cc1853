"""Answers that the kit's simulations never give, but a real provider may."""

from datetime import UTC, datetime

import pytest

from coordinator.domain.plan import Basis, Plan, Step
from coordinator.domain.progress import step_states
from coordinator.domain.reservation import Finding, Reservation
from coordinator.domain.workspace import Run, Workspace
from shared.protocol.offers import Offer

NOW = datetime(2030, 1, 7, tzinfo=UTC)
OFFER = Offer(provider="shop", id="slot", title="A slot", price=100, currency="USD")


def step_after(*answers):
    reservation = Reservation("ref", "visit", OFFER, OFFER.terms_hash(), 1, "confirming", approval="yes")
    for tool, status in answers:
        reservation = reservation.after_finding(Finding(tool=tool, status=status, at=NOW))
    plan = Plan(
        workspace="w",
        basis=Basis(rules=(), locks={}, facts=()),
        keeps={},
        steps=(Step(action="confirm", need="visit", offer=OFFER),),
        total=100,
        currency="USD",
    )
    run = Run("yes", "A", plan, 1, {"visit": ("ref",)})
    return step_states(Workspace("w", reservations={"ref": reservation}), run)[0]


@pytest.mark.parametrize(
    ("fence", "status"), [("pending", "unknown"), ("confirmed", "booked"), ("released", "waiting")]
)
def test_a_pending_booking_is_unknown_until_the_fence_is_answered(fence, status):
    assert step_after(("confirm_hold", "pending"), ("release_hold", fence)).status == status


def test_a_booking_that_its_provider_withdrew_is_not_done():
    step = step_after(("get_status", "cancelled"), ("confirm_hold", "confirmed"))
    assert (step.status, step.note) == ("failed", "The provider has cancelled it.")
