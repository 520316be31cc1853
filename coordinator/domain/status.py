"""The one vocabulary for what has become of a need, a step or a reservation."""

from typing import Literal

Status = Literal[
    # A need with nothing reserved for it.
    "open",
    "not used",
    "left out",
    "as it is",
    "proposed",
    # On the way to a booking.
    "waiting",
    "holding",
    "held",
    "confirming",
    "unknown",
    "awaited",  # The person is to book or cancel it by hand.
    "booked",
    # On the way out of a hold, or of a booking.
    "releasing",
    "released",
    "surplus",
    "to cancel",
    "cancelling",
    "cancelled",
    # What the provider did to a booking unasked.
    "withdrawn",
    "changed",
    # A step that did not come about.
    "failed",
    "skipped",
]
