"""The sites that only sell slots. Each is one file in data/."""

from flask import Flask

from providers.simulated.site import open_simulation, simulated_site
from providers.simulated.slots.shop import load_shop
from shared.protocol.site_config import SiteConfig


def create_app(config: SiteConfig) -> Flask:
    shop = load_shop(config.name)
    return simulated_site(config, open_simulation(config, shop.seller(config.name)), shop.look)
