"""`kind = "octo"`: one supplier."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field, SecretStr

from providers.connectors.kind import Connector, Context, WebSettings, wrong
from providers.connectors.octo.api import Api, NoVerdict
from providers.connectors.octo.bookings import CONTACT, Bookings
from providers.connectors.octo.catalogue import MAX_DAYS, Catalogue
from providers.connectors.octo.records import Supplier
from providers.kit import Backend, DetailsSchema, Query
from providers.kit.backend import LAG_SECONDS
from providers.kit.stock import summary_of
from shared.models import printable
from shared.words import listed


class Settings(WebSettings):
    token: SecretStr
    products: tuple[str, ...] = ()
    """Their ids. Default: all."""
    days_ahead: int = Field(default=14, ge=1, le=MAX_DAYS)
    """How far a search with no `latest` looks."""
    timeout_seconds: float = Field(default=10, gt=0, le=60)
    lag_seconds: float = Field(default=LAG_SECONDS, ge=0, le=3600)


def connect(settings: Settings, context: Context) -> Connector:
    api = Api(str(settings.url), settings.token.get_secret_value(), settings.timeout_seconds)
    catalogue = Catalogue(api, settings.name, settings.products, settings.days_ahead)
    bookings = Bookings(api, catalogue, context.data / "doubts")
    with _naming_the_key():
        title, tickets = printable(api.ask(Supplier, "/supplier/").name)[:200], catalogue.tickets()
    demanded = {name for each in tickets for name in each.option.required_contact_fields}
    required = [ours for ours, theirs in CONTACT.items() if theirs in demanded]
    optional = tuple(name for name in ("email", "phone") if name not in required)

    def check() -> str:
        if unknown := set(settings.products) - {each.product.id for each in tickets}:
            raise wrong("products", f"the supplier sells no {min(unknown)[:60]!r}")
        with _naming_the_key():
            on_sale = [each for each in catalogue.search(Query()) if each.units]
        items = listed(list(dict.fromkeys(each.item for each in tickets))) or "none"
        return f"Offers on sale in the next {settings.days_ahead} days: {len(on_sale):,}. Items: {items}."

    backend = Backend(
        catalogue.search,
        bookings.book,
        bookings.cancel,
        bookings.find,
        bookings.hold,
        bookings.release,
        summary=lambda: summary_of(catalogue.stock(catalogue.tickets(), Query())),
        details=DetailsSchema.of("name", *required, optional=optional),
        lag_seconds=settings.lag_seconds,
    )
    return Connector(backend, check, "held", title, bookings.tidy)


@contextmanager
def _naming_the_key() -> Iterator[None]:
    try:
        yield
    except NoVerdict as error:
        raise wrong(error.key, str(error)) from None
