"""What a restore may have lost, in words."""

from collections.abc import Mapping

from coordinator.domain.lost import BookingFound, CopyNoticed
from shared.money import format_money
from shared.times import format_moment
from shared.words import listed


def losses(notices: Mapping[int, BookingFound | CopyNoticed]) -> dict[int, str]:
    return {
        n: _booking(each) if isinstance(each, BookingFound) else _copy(each) for n, each in notices.items()
    }


def _booking(found: BookingFound) -> str:
    terms, code = found.booking.terms, found.booking.confirmation
    facts = (
        [f"“{terms.title}”", terms.when("UTC"), format_money(terms.price, terms.currency)] if terms else []
    )
    what = ", ".join(filter(None, [*facts, f"code {code}" if code else f"ref {found.booking.ref}"]))
    has, advice = (
        ("may have", "Ask the provider before you book it again.")
        if found.is_in_doubt
        else ("has", "Do not book it again. Only the provider can cancel it.")
    )
    return f"{found.provider} {has} a booking that no workspace here has: {what}. {advice}"


def _copy(copy: CopyNoticed) -> str:
    since = f", last used {format_moment(copy.last_entry_at, 'UTC')} UTC" if copy.last_entry_at else ""
    said = [
        f"This data folder is a copy{since}.",
        f"Bookings at {listed(copy.unlisted)} for workspaces opened since it was taken cannot be found.",
    ]
    if copy.without_look_up:
        said.append(f"At {listed(copy.without_look_up)}, no later booking can be found, for any workspace.")
    return " ".join([*said, "If the original was used afterwards, check there before you book."])
