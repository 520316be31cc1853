"""What stands in for the terms of an adopted booking, when nobody can tell them."""

from shared.protocol.offers import Offer

_NAME = ("unknown", "Terms not known: ask the provider")


def stand_in(provider: str, currency: str) -> Offer:
    """It keeps the need from being booked again, and no mandate could name it. So it is planned around
    as free and final, but neither is a fact to show."""
    return Offer(provider=provider, id=_NAME[0], title=_NAME[1], price=0, currency=currency, final=True)


def is_stand_in(offer: Offer) -> bool:
    return (offer.id, offer.title) == _NAME
