from flask import Flask, Response

from providers.kit.controls import done
from providers.kit.site import Look, open_simulation, simulated_site
from providers.people.domain.state import EVENTS, AbsenceSet, Company
from providers.people.planning import Planning
from shared.journal.sqlite import SqliteJournal
from shared.journal.store import Store
from shared.site_config import SiteConfig
from shared.times import Clock, real_clock
from shared.web.site import json_body

LOOK = Look(
    title="Rollcall",
    tagline="Staff, skills and availability",
    hue=340,
    mark="M6 8a3 3 0 1 0 6 0 3 3 0 1 0-6 0M3 20c0-7 12-7 12 0M16 5a3 3 0 0 1 0 6M18 15c2 1 3 3 3 5",
)


def create_app(config: SiteConfig, clock: Clock = real_clock) -> Flask:
    store = Store(SqliteJournal(config.data / "people.db"), Company, EVENTS, clock)
    planning = Planning(config.name, store)
    simulation = open_simulation(config, planning.catalog)
    app = simulated_site(config, simulation, LOOK, view="people/roster.html", view_context=planning.roster)

    @app.post("/s/<sandbox>/control/absence")
    def absence(sandbox: str) -> Response:
        body = json_body()
        name = store.load(sandbox).staff[body["resource"]].name
        store.change(
            sandbox,
            "human",
            lambda _: [AbsenceSet(employee=body["resource"], name=name, absent=body["absent"])],
        )
        return done("Marked.")

    return app
