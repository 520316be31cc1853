"""The site: the kit's routes, a page, and the tidying that pretix does not do by itself."""

import logging
import threading
import time

from flask import Flask, render_template, request

from providers.connectors.pretix.api import Api
from providers.connectors.pretix.orders import DETAILS, Orders
from providers.connectors.pretix.records import in_language
from providers.connectors.pretix.settings import Settings
from providers.connectors.pretix.shop import UNLIMITED, Shop
from providers.kit import Backend, SiteConfig, add_provider
from shared.web.site import create_site

log = logging.getLogger(__name__)

TIDY_SECONDS = 15
SHOWN_OFFERS = 200


class Site:
    def __init__(self, config: SiteConfig, settings: Settings) -> None:
        api = Api(settings)
        self._shop = Shop(api, config.name, settings)
        self._orders = orders = Orders(api, self._shop, settings)
        self._tidy_seconds = min(TIDY_SECONDS, settings.hold_seconds)
        name = in_language(self._shop.catalogue.get().event.name, settings.language)
        self._title = f"{name[:180]} (pretix)"
        self.app = create_site(config.origin, framed_by=config.coordinator_origin)
        self.app.add_url_rule("/", view_func=self._page)
        backend = Backend(
            self._shop.stock.get,
            orders.book,
            orders.cancel,
            orders.find,
            orders.hold,
            orders.release,
            details=DETAILS,
            lag_seconds=0,
        )
        self.gateway = add_provider(
            self.app, config, self._title, backend, hold_seconds=settings.hold_seconds
        )

    def tidy(self) -> None:
        """Free the seats of lapsed holds, and of orders that reached pretix after their ref was fenced."""
        self.gateway.sweep()
        for ref in self._orders.unpaid_refs():
            # "released" is final, so no confirm can race this. Other sites' refs are "none" here.
            if self.gateway.status(None, ref).reservation.status == "released":
                self._orders.release(ref)

    def keep_tidy(self) -> None:
        while True:
            try:
                self.tidy()
            except Exception as error:
                log.warning("Could not free lapsed holds, and will try again: %s", error)
            time.sleep(self._tidy_seconds)

    def _page(self) -> str:
        # In the coordinator's frame the page only carries the tools, and must load even if pretix is down.
        stock = None if "framed" in request.args else [each for each in self._shop.stock.get() if each.units]
        return render_template(
            "pretix/page.html", title=self._title, stock=stock, shown=SHOWN_OFFERS, unlimited=UNLIMITED
        )


def create_app(config: SiteConfig, settings: Settings) -> Flask:
    site = Site(config, settings)
    threading.Thread(target=site.keep_tidy, name="pretix-tidy", daemon=True).start()
    return site.app


def describe_shop(config: SiteConfig, settings: Settings) -> str:
    """Reads all that the site will read, so that a wrong token or event shows before it starts."""
    api = Api(settings)
    shop = Shop(api, config.name, settings)
    Orders(api, shop, settings).unpaid_refs()
    event, count = shop.catalogue.get().event, sum(entry.units > 0 for entry in shop.stock.get())
    if not event.live:
        return "The shop is not live in pretix, so nothing is on sale yet."
    return f"Offers on sale: {count:,}. " + (
        "Orders are in test mode." if event.testmode else "Orders are real."
    )
