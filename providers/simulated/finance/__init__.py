"""The finance site. It releases money from a reserve, which pays for contractors and extra capacity."""

from functools import lru_cache, partial

from babel.numbers import get_currency_precision
from flask import Flask

from providers.kit.stock import Stock
from providers.simulated.sandbox import Sandbox, Seller
from providers.simulated.site import Look, open_simulation, simulated_site
from shared.models import Json
from shared.money import format_money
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
RESERVE = 40_000
STEP = 200
"""Every price and fee of the story is a multiple of it, so a plan can release just what it spends."""
MOST_STEPS = 400
FUNDS = Resource(id="funds", label="Extra budget, in dollars", capacity=0, person=False, pays=True)


def amounts(sandbox: Sandbox) -> tuple[range, str]:
    """What can be released, and its currency. A team's own project spends on contractors alone."""
    if (own := sandbox.project) is None:
        return range(STEP, RESERVE + 1, STEP), "USD"
    steps = min(MOST_STEPS, sum(task.points for task in own.tasks))
    return range(own.rate, own.rate * steps + 1, own.rate) if own.rate else range(0), own.currency


def shown(amount: int, currency: str) -> str:
    return format_money(amount * 10 ** get_currency_precision(currency), currency)


@lru_cache(maxsize=8)
def releases(provider: str, each: range, currency: str) -> list[Stock]:
    """They have no price: what the money buys carries that, so the total counts it once."""
    return [
        Stock(
            Offer(
                provider=provider,
                id=f"release-{amount}",
                title=f"Release {shown(amount, currency)} from the reserve",
                price=0,
                currency=currency,
                supplies={FUNDS.id: amount},
                attributes={"reserve_dollars_released": amount} if currency == "USD" else {},
            )
        )
        for amount in each
    ]


def funds(sandbox: Sandbox) -> list[Resource]:
    _, currency = amounts(sandbox)
    return [
        FUNDS if currency == "USD" else FUNDS.model_copy(update={"label": f"Extra budget, in {currency}"})
    ]


def ledger(sandbox: Sandbox) -> Json:
    each, currency = amounts(sandbox)
    return {
        "lines": {} if sandbox.project else BUDGET,
        "released": sum(offer.supplies[FUNDS.id] for offer in sandbox.bookings()[-1:]),
        "reserve": max(each, default=0),
        "dollars": partial(shown, currency=currency),
    }


def create_app(config: SiteConfig) -> Flask:
    seller = Seller(lambda sandbox: releases(config.name, *amounts(sandbox)), funds)
    simulation = open_simulation(config, seller)
    return simulated_site(config, simulation, LOOK, view="finance/ledger.html", view_context=ledger)
