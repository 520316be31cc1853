"""The finance site. It releases money from a reserve, which pays for contractors and extra capacity."""

from flask import Flask

from providers.kit.stock import Stock
from providers.simulated.sandbox import Sandbox, Seller
from providers.simulated.site import Look, open_simulation, simulated_site
from shared.models import Json
from shared.protocol.offers import Offer, Resource
from shared.protocol.site_config import SiteConfig

LOOK = Look(
    title="Tallyhouse",
    tagline="The launch budget and its reserve",
    hue=150,
    mark="M3 9l9-5 9 5zM5 9v9M10 9v9M14 9v9M19 9v9M3 20h18",
)
# Whole dollars, as loads and supplies are shown to people as they are.
BUDGET = {"Salaries": 310_000, "Infrastructure": 65_000, "Launch marketing": 45_000}
RESERVE = 20_000
TRANCHE = 4_000
FUNDS = Resource(id="funds", label="Extra budget, in dollars", capacity=0, person=False)


def release(provider: str, dollars: int) -> Offer:
    """It has no price: what the money buys carries that, so the total counts it once."""
    return Offer(
        provider=provider,
        id=f"release-{dollars}",
        title=f"Release ${dollars:,} from the reserve",
        price=0,
        currency="USD",
        supplies={FUNDS.id: dollars},
        attributes={"reserve_dollars_released": dollars},
    )


def ledger(sandbox: Sandbox) -> Json:
    newest = sandbox.bookings()[-1:]
    released = sum(offer.supplies[FUNDS.id] for offer in newest)
    return {"lines": BUDGET, "released": released, "reserve": RESERVE}


def create_app(config: SiteConfig) -> Flask:
    stock = [Stock(release(config.name, dollars)) for dollars in range(TRANCHE, RESERVE + 1, TRANCHE)]
    simulation = open_simulation(config, Seller(lambda sandbox: stock, lambda sandbox: [FUNDS]))
    return simulated_site(config, simulation, LOOK, view="finance/ledger.html", view_context=ledger)
