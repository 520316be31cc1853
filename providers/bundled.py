"""The sites that ship with Planpact, in port order."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask

    from shared.site_config import SiteConfig

# Each module has `create_app(config)`. It is imported on demand, so one site alone loads only itself.
PROVIDERS = {
    "electricity": "providers.slots",
    "movers": "providers.slots",
    "mail": "providers.slots",
    "internet": "providers.slots",
    "tracker": "providers.tracker",
    "people": "providers.people",
    "contractors": "providers.slots",
    "finance": "providers.finance",
    "flights": "providers.slots",
    "hotels": "providers.slots",
    "transfers": "providers.slots",
    "events": "providers.slots",
}
SITES = {**PROVIDERS, "process": "providers.process"}


def create_site_app(config: "SiteConfig") -> "Flask":
    app: Flask = import_module(SITES[config.name]).create_app(config)
    return app
