"""A provider's list of what stands, for a coordinator whose journal may have lost some of it."""

from pydantic import Field

from shared.models import Count, Label, Model
from shared.protocol.messages import Ref, Request
from shared.protocol.offers import Offer
from shared.protocol.signing import Token

LIST_BOOKINGS = "list-bookings"
"""The capability: it answers list_bookings."""
PAGE = 50


class ListBookings(Request):
    ticket: Token = Field(description="The coordinator's, with the purpose `list`.")
    after: Count = Field(default=0, description="From `next_after` of the page before.")


class ListedBooking(Model):
    ref: Ref
    terms: Offer | None = None
    confirmation: Label | None = None


class BookingPage(Model):
    """`data` of list_bookings."""

    bookings: tuple[ListedBooking, ...] = Field(max_length=PAGE)
    next_after: Count | None = None
