"""Everything a site needs to speak the provider protocol. These names make a Flask app a provider."""

from providers.kit.backend import Backend, Booking, Declined, Found
from providers.kit.mount import add_provider
from providers.kit.nudging import nudge
from providers.kit.rotating import rotate_key
from providers.kit.stock import Stock
from shared.protocol.messages import DetailField, DetailsSchema
from shared.protocol.offers import Offer, Query
from shared.protocol.site_config import SiteConfig
from shared.protocol.summary import OfferSummary

__all__ = [
    "Backend",
    "Booking",
    "Declined",
    "DetailField",
    "DetailsSchema",
    "Found",
    "Offer",
    "OfferSummary",
    "Query",
    "SiteConfig",
    "Stock",
    "add_provider",
    "nudge",
    "rotate_key",
]
