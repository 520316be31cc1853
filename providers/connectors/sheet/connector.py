"""`kind = "sheet"`. It only lists offers: the coordinator asks the person to book them, and never this."""

from typing import NoReturn

from babel.numbers import is_currency

from providers.connectors.kind import Connector, ConnectorSettings, Context, wrong
from providers.connectors.sheet.quotes import read_quotes
from providers.kit import Backend, Declined
from shared.money import format_money
from shared.protocol.offers import Currency
from shared.times import Zone, real_clock
from shared.written.mistakes import Mistake


class Settings(ConnectorSettings):
    file: str
    currency: Currency | None = None
    """Where the sheet does not say."""
    timezone: Zone | None = None


def connect(settings: Settings, context: Context) -> Connector:
    if context.file is None:
        raise wrong("file", "only `planpact connect` can bring it; on the page, choose the sheet itself")
    if settings.currency and not is_currency(settings.currency):
        raise wrong("currency", "is not a currency's code, such as EUR")
    try:
        quotes = read_quotes(context.file, settings.name, settings.currency, settings.timezone)
    except Mistake as mistake:
        raise mistake.refusal("invalid_input") from None

    def check() -> str:
        ahead = [each for each in quotes if not each.offer.has_started(real_clock())]
        first = (ahead or quotes)[0]
        price = format_money(first.offer.price, first.offer.currency) + (
            " in all" if first.quote else " each"
        )
        example = ", ".join(filter(None, [first.offer.title, first.offer.when("UTC"), price]))
        past = f" Already past: {len(quotes) - len(ahead):,}." if len(ahead) < len(quotes) else ""
        return f"Quotes: {len(quotes):,}, such as {example}.{past}"

    def decline(*arguments: object) -> NoReturn:
        raise Declined("A quote in a sheet is booked and cancelled by hand.")

    backend = Backend(lambda: quotes, decline, decline, lambda ref: "none", lag_seconds=0)
    return Connector(backend, check, "by_hand")
