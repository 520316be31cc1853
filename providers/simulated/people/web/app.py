"""Wires the people site together: the provider protocol and the desk, over one journal."""

from flask import Flask, Response

from providers.simulated.controls import done
from providers.simulated.people.domain.launch import Launch, LaunchTitled
from providers.simulated.people.domain.state import EVENTS, Company
from providers.simulated.people.domain.termination import react
from providers.simulated.people.planning import Planning
from providers.simulated.people.tools import TOOLS, suggest
from providers.simulated.people.web.pages import HEAD_OFFICE, desk_pages, question
from providers.simulated.site import Look, open_simulation, simulated_site
from shared.journal.sqlite import SqliteJournal
from shared.journal.store import Store
from shared.models import Id, Model, validate
from shared.protocol.site_config import SiteConfig
from shared.times import Clock, real_clock
from shared.tools.dispatch import Caller, Dispatcher
from shared.web.forwarded_routes import forwarded_routes
from shared.web.guarded_routes import guarded_routes
from shared.web.site import envelope_response, json_body
from shared.web.stream_routes import stream_routes
from shared.web.visitors import visitors_gate
from shared.workdays import Days

LOOK = Look(
    title="Rollcall",
    tagline="Staff, skills and availability",
    hue=330,
    mark="M6 8a3 3 0 1 0 6 0 3 3 0 1 0-6 0M3 20c0-7 12-7 12 0M16 5a3 3 0 0 1 0 6M18 15c2 1 3 3 3 5",
)


class AbsenceControl(Model):
    resource: Id
    absent: bool = True
    days: Days | None = None


def create_app(config: SiteConfig, clock: Clock = real_clock) -> Flask:
    journal = SqliteJournal(config.data / "people.db")
    dispatcher = Dispatcher(Store(journal, Company, EVENTS, clock, react), TOOLS, None, suggest)
    planning = Planning(config.name, dispatcher.store)
    simulation = open_simulation(config, planning.seller)
    app = simulated_site(config, simulation, LOOK, view="people/roster.html", view_context=planning.roster)
    gate = visitors_gate(app, config)
    app.register_blueprint(stream_routes(dispatcher, gate, "/s/<stream>/desk"))
    launches = Store(SqliteJournal(config.data / "launches.db"), Launch, [LaunchTitled], clock)

    def open_desk(sandbox: str) -> None:
        if sandbox == HEAD_OFFICE:
            simulation.seed(sandbox, simulation.clock().date())
        with simulation.open(sandbox) as opened:
            planning.company(opened)

    app.register_blueprint(desk_pages(dispatcher, gate, open_desk, launches, LOOK, config.coordinator_origin))
    app.register_blueprint(forwarded_routes(config, dispatcher, "/s/{}/desk", HEAD_OFFICE, open_desk))
    app.register_blueprint(guarded_routes(config, gate, dispatcher, "confirm_termination", question))

    @app.post("/s/<sandbox>/control/title")
    def title(sandbox: str) -> Response:
        titled = validate(LaunchTitled, json_body())
        launches.change(sandbox, "system", lambda state: [] if state.title == titled.title else [titled])
        return done("The desk knows its launch.")

    @app.post("/s/<sandbox>/control/absence")
    def absence(sandbox: str) -> Response:
        """The coordinator sends it only for the owner, so it is recorded as the person's."""
        asked = validate(AbsenceControl, json_body())
        arguments = {
            "employee": asked.resource,
            "absent": asked.absent,
            "days": asked.days and asked.days.as_json(),
        }
        open_desk(sandbox)
        return envelope_response(
            dispatcher.call(sandbox, "set_absence", arguments, Caller("human", "scripted"))
        )

    return app
