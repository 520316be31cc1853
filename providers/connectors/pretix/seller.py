"""One pretix event as a backend for the kit, with the tidying that pretix does not do by itself."""

from providers.connectors.pretix.api import Api
from providers.connectors.pretix.orders import DETAILS, Orders
from providers.connectors.pretix.records import in_language
from providers.connectors.pretix.settings import Settings
from providers.connectors.pretix.shop import Shop
from providers.kit import Backend
from providers.kit.gateway import Gateway


class Seller:
    def __init__(self, name: str, settings: Settings) -> None:
        api = Api(settings)
        self._language = settings.language
        self.shop = Shop(api, name, settings)
        self._orders = orders = Orders(api, self.shop, settings)
        self.backend = Backend(
            self.shop.stock.get,
            orders.book,
            orders.cancel,
            orders.find,
            orders.hold,
            orders.release,
            details=DETAILS,
            lag_seconds=0,
        )

    def title(self) -> str:
        return f"{in_language(self.shop.catalogue.get().event.name, self._language)[:180]} (pretix)"

    def tidy(self, gateway: Gateway) -> None:
        """Free the seats of lapsed holds, and of orders that reached pretix after their ref was fenced."""
        gateway.sweep()
        for ref in self._orders.unpaid_refs():
            # "released" is final, so no confirm can race this. Other sites' refs are "none" here.
            if gateway.status(None, ref).reservation.status == "released":
                self._orders.release(ref)

    def describe(self) -> str:
        """Reads all that selling will read, so that a wrong token or event shows beforehand."""
        self._orders.unpaid_refs()
        event = self.shop.catalogue.get().event
        count = sum(entry.units > 0 for entry in self.shop.stock.get())
        if not event.live:
            return "The shop is not live in pretix, so nothing is on sale yet."
        return f"Offers on sale: {count:,}. " + (
            "Orders are in test mode." if event.testmode else "Orders are real."
        )
