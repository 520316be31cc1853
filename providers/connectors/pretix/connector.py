"""`kind = "pretix"`: one event of a pretix ticket shop."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import HttpUrl

from providers.connectors.kind import Connector, ConnectorSettings, Context
from providers.connectors.pretix import settings as pretix
from providers.connectors.pretix.api import NoAccess, NoVerdict
from providers.connectors.pretix.seller import Seller
from shared.refusal import Refusal


class Settings(ConnectorSettings, pretix.Settings):
    moved_from: HttpUrl | None = None

    def service(self) -> str:
        return f"{self.moved_from or self.url}{self.organizer}/{self.event}"


def connect(settings: Settings, context: Context) -> Connector:
    seller = Seller(settings.name, settings)

    def check() -> str:
        with _naming_the_key():
            return seller.describe()

    with _naming_the_key():
        return Connector(seller.backend, check, "held", settings.title or seller.title(), seller.tidy)


@contextmanager
def _naming_the_key() -> Iterator[None]:
    try:
        yield
    except NoVerdict as error:
        key = "token_env" if isinstance(error, NoAccess) else "url"
        raise Refusal("invalid_input", f"{key}: {error.message}", error.fix) from None
