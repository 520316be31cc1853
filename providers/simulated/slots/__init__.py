"""The sites that only sell slots. Each is one file in data/."""

from functools import partial

from flask import Flask

from providers.simulated.site import open_simulation, simulated_site
from providers.simulated.slots.browsing import browsing
from providers.simulated.slots.seller import seller_of
from providers.simulated.slots.shop import load_shop
from shared.protocol.site_config import SiteConfig


def create_app(config: SiteConfig) -> Flask:
    shop = load_shop(config.name)
    simulation = open_simulation(config, seller_of(shop, config.name))
    return simulated_site(config, simulation, shop.look, view_context=partial(browsing, shop))
