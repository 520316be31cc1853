"""The settings of an event that bear on what is sold, and how."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from providers.connectors.pretix.records import Date, Event


class EventSettings(BaseModel):
    tax_rounding: str = "line"
    invoice_generate: str = "False"
    payment_term_last: str | None = None
    """A date, or `RELDATE/days/time/base/after`, or `RELDATE/minutes/count/base/after`."""

    @property
    def invoices_unpaid_orders(self) -> bool:
        return self.invoice_generate == "True"

    def takes_payment(self, event: Event, when: Date, now: datetime) -> bool:
        zone = ZoneInfo(event.timezone)
        return not self.payment_term_last or now.astimezone(zone).date() <= self._last_day(event, when, zone)

    def _last_day(self, event: Event, when: Date, zone: ZoneInfo) -> date:
        kind, *parts = str(self.payment_term_last).split("/")
        if kind != "RELDATE":
            return datetime.fromisoformat(kind).date()
        days, minutes, base, *direction = parts
        span = timedelta(minutes=int(minutes)) if days == "minutes" else timedelta(days=int(days or 0))
        field = base.removeprefix("event__")
        moment: datetime = getattr(when, field, None) or getattr(event, field, None) or when.date_from
        return (moment.astimezone(zone) + (span if direction == ["after"] else -span)).date()
