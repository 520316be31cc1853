"""Whether a mandate allows a step."""

from datetime import datetime

from providers.kit import refusals
from providers.kit.ledger import Reservation
from shared.canonical import digest
from shared.protocol.messages import Details, DetailsSchema, Mandate


def check_claims(mandate: Mandate, expected: dict[str, object]) -> None:
    for field, value in expected.items():
        if getattr(mandate, field) != value:
            raise refusals.mandate_invalid(f"names another {field}")


def check_details(mandate: Mandate, details: Details, asked: DetailsSchema | None) -> None:
    """Refusals name fields and never values, since they are kept in receipts."""
    if (mandate.details or details) and mandate.details != digest(details):
        raise refusals.mandate_invalid("covers other details")
    schema = asked or DetailsSchema(properties={})
    if unasked := [name for name in details if name not in schema.properties]:
        raise refusals.details_invalid(f"The provider does not ask for {', '.join(unasked)}.")
    if missing := [name for name in schema.required if not details.get(name, "").strip()]:
        raise refusals.details_invalid(f"The provider needs {', '.join(missing)}.")


def fee_to_charge(booked: Reservation, approved: int, now: datetime) -> int:
    if booked.terms is None:
        raise refusals.terms_unknown()
    if booked.terms.is_final_at(now):
        raise refusals.final_booking()
    if (fee := booked.terms.fee_at(now)) > approved:
        raise refusals.fee_not_approved(fee, approved, booked.terms.currency)
    return fee
