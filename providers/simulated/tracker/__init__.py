"""The task tracker. Each task is an item, and booking one of its offers changes the board."""

from datetime import date
from functools import lru_cache
from typing import NamedTuple

from flask import Flask

from providers.kit.stock import Stock
from providers.simulated.sandbox import Sandbox, Seller
from providers.simulated.site import Look, open_simulation, simulated_site
from providers.simulated.tracker.own_ways import OwnWays
from providers.simulated.tracker.project import LAUNCH_DAY, load_project, working_day
from providers.simulated.tracker.ways import Ways
from shared.models import Json
from shared.project import OwnProject
from shared.protocol.offers import Offer, Query
from shared.protocol.site_config import SiteConfig
from shared.times import format_day

LOOK = Look(
    title="Tackboard",
    tagline="Tasks and scope for the launch",
    hue=250,
    mark="M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z",
)
OR_CUT = "+cut"
"""After a task's id, an item that also offers to cut it. Only a plan with a rule on scope should ask."""


class Card(NamedTuple):
    id: str
    title: str
    scope: str
    points: float
    skill: str | None
    after: list[str]


class Board(NamedTuple):
    cards: list[Card]
    launch: date
    items: dict[str, list[Stock]]
    by_id: dict[str, Stock]

    @classmethod
    def of(cls, cards: list[Card], launch: date, ways: dict[str, list[Offer]]) -> "Board":
        items = {item: [Stock(offer, item=item) for offer in offers] for item, offers in ways.items()}
        return cls(cards, launch, items, {e.offer.id: e for each in reversed(items.values()) for e in each})


@lru_cache(maxsize=16)
def _story(provider: str, today: date) -> Board:
    project = load_project()
    ways = Ways(project, provider, today)
    items = {task.id: list(ways.of(task)) for task in project.tasks}
    items |= {t.id + OR_CUT: [*items[t.id], ways.cut(t)] for t in project.tasks if t.scope == "critical"}
    cards = [
        Card(t.id, t.title, t.scope, t.points, t.skill, [t.after] if t.after else []) for t in project.tasks
    ]
    return Board.of(cards, working_day(today, LAUNCH_DAY), items)


@lru_cache(maxsize=2)
def own_board(provider: str, project: OwnProject) -> Board:
    ways = OwnWays(project, provider)
    cards = [
        Card(
            t.id,
            t.title,
            "critical" if t.needed else "optional",
            t.points / project.parts,
            t.skill,
            [*t.follows],
        )
        for t in project.tasks
    ]
    return Board.of(cards, project.launch, {task.id: list(ways.of(task)) for task in project.tasks})


def create_app(config: SiteConfig) -> Flask:
    def board(sandbox: Sandbox) -> Board:
        own = sandbox.project
        return own_board(config.name, own) if own else _story(config.name, sandbox.today)

    def stock(sandbox: Sandbox) -> list[Stock]:
        shown = board(sandbox)
        return [entry for card in shown.cards for entry in shown.items[card.id]]

    def search(sandbox: Sandbox, query: Query) -> list[Stock]:
        return board(sandbox).items.get(query.item, []) if query.item else stock(sandbox)

    def view(sandbox: Sandbox) -> Json:
        shown = board(sandbox)
        # Bookings come oldest first, so the newest for a task wins.
        booked = {offer.id.partition(".")[0]: offer for offer in sandbox.bookings()}
        return {
            "cards": [(card, booked.get(card.id, shown.items[card.id][0].offer)) for card in shown.cards],
            "titles": {card.id: card.title for card in shown.cards},
            "launch": shown.launch,
            "day": format_day,
        }

    seller = Seller(stock, search=search, offer=lambda sandbox, name: board(sandbox).by_id.get(name))
    simulation = open_simulation(config, seller)
    return simulated_site(config, simulation, LOOK, view="tracker/board.html", view_context=view)
