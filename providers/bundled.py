"""The sites that ship with Planpact, in port order."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask

    from shared.protocol.site_config import SiteConfig
    from shared.web.forwarded_routes import SiteTools

# Each module has `create_app(config)`. It is imported on demand, so one site alone loads only itself.
# A site's port is its place in this order, so new ones go last.
SITES = {
    "electricity": "providers.simulated.slots",
    "movers": "providers.simulated.slots",
    "mail": "providers.simulated.slots",
    "internet": "providers.simulated.slots",
    "tracker": "providers.simulated.tracker",
    "people": "providers.simulated.people",
    "contractors": "providers.simulated.slots",
    "finance": "providers.simulated.finance",
    "flights": "providers.simulated.slots",
    "hotels": "providers.simulated.slots",
    "transfers": "providers.simulated.slots",
    "events": "providers.simulated.slots",
    "process": "providers.showcase.process",
    "practice": "providers.showcase.practice",
    "restaurants": "providers.simulated.slots",
    "cleaners": "providers.simulated.slots",
    "connectors": "providers.connectors.site",
}
PROVIDERS = {name: module for name, module in SITES.items() if module.startswith("providers.simulated.")}
# Every showcase site is shared by the owner and their agents, and so is the desk of one simulation.
SHARED_SITES = tuple(
    name
    for name, module in SITES.items()
    if module.startswith(("providers.showcase.", "providers.simulated.people"))
)


def create_site_app(config: "SiteConfig") -> "Flask":
    from shared.web.key_routes import follow_keys

    app: Flask = import_module(SITES[config.name]).create_app(config)
    follow_keys(app, config)
    return app


def agent_tools(name: str) -> "SiteTools":
    tools: SiteTools = import_module(SITES[name]).AGENT_TOOLS
    return tools
