"""The sites that only sell slots. Each is one file in data/."""

from flask import Flask

from providers.kit.site import open_simulation, simulated_site
from providers.slots.shop import load_shop
from shared.site_config import SiteConfig


def create_app(config: SiteConfig) -> Flask:
    shop = load_shop(config.name)
    return simulated_site(config, open_simulation(config, shop.catalog(config.name)), shop.look)
