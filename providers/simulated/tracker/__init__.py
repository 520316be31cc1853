"""The task tracker. Each task is an item, and booking one of its offers changes the board."""

from datetime import date
from functools import lru_cache

from flask import Flask

from providers.kit.stock import Stock
from providers.simulated.sandbox import Sandbox, Seller
from providers.simulated.site import Look, open_simulation, simulated_site
from providers.simulated.tracker.project import LAUNCH_DAY, load_project, working_day
from providers.simulated.tracker.ways import Ways
from shared.models import Json
from shared.protocol.site_config import SiteConfig
from shared.times import format_day

LOOK = Look(
    title="Tackboard",
    tagline="Tasks and scope for the launch",
    hue=250,
    mark="M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z",
)


def create_app(config: SiteConfig) -> Flask:
    project = load_project()

    @lru_cache(maxsize=16)
    def stock_on(today: date) -> list[Stock]:
        ways = Ways(project, config.name, today)
        return [Stock(offer, item=task.id) for task in project.tasks for offer in ways.of(task)]

    def board(sandbox: Sandbox) -> Json:
        stock = stock_on(sandbox.today)
        task_of = {entry.offer.id: entry.item for entry in stock}
        planned = [entry.offer for entry in stock if entry.offer.standing]
        # Bookings come oldest first, so the newest for a task wins.
        in_force = {task_of[offer.id]: offer for offer in (*planned, *sandbox.bookings())}
        return {
            "cards": [(task, in_force[task.id]) for task in project.tasks],
            "titles": {task.id: task.title for task in project.tasks},
            "launch": working_day(sandbox.today, LAUNCH_DAY),
            "day": format_day,
        }

    simulation = open_simulation(config, Seller(lambda sandbox: stock_on(sandbox.today)))
    return simulated_site(config, simulation, LOOK, view="tracker/board.html", view_context=board)
