"""Everything a site needs to speak the provider protocol. These names make a Flask app a provider."""

from providers.kit.backend import Backend, Declined, Found
from providers.kit.mount import add_provider
from providers.kit.stock import Stock
from shared.protocol.offers import Offer
from shared.protocol.site_config import SiteConfig

__all__ = ["Backend", "Declined", "Found", "Offer", "SiteConfig", "Stock", "add_provider"]
