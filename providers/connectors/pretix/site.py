"""The site: the kit's routes, a page, and the tidying that pretix does not do by itself."""

import logging
import threading
import time

from flask import Flask, render_template, request

from providers.connectors.pretix.seller import Seller
from providers.connectors.pretix.settings import Settings
from providers.connectors.pretix.shop import UNLIMITED
from providers.kit import SiteConfig, add_provider
from shared.web.site import create_site

log = logging.getLogger(__name__)

TIDY_SECONDS = 15
SHOWN_OFFERS = 200


class Site:
    def __init__(self, config: SiteConfig, settings: Settings) -> None:
        self._seller = Seller(config.name, settings)
        self._shop, self._title = self._seller.shop, self._seller.title()
        self._tidy_seconds = min(TIDY_SECONDS, settings.hold_seconds)
        self.app = create_site(config.origin, framed_by=config.coordinator_origin)
        self.app.add_url_rule("/", view_func=self._page)
        self.gateway = add_provider(
            self.app, config, self._title, self._seller.backend, hold_seconds=settings.hold_seconds
        )

    def tidy(self) -> None:
        self._seller.tidy(self.gateway)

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
