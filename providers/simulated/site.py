"""The web site of a simulated provider: a page, tools and controls for each sandbox."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from flask import Flask, Response, render_template, request

from providers.kit.batches import batch_response
from providers.kit.ledger import MIGRATIONS
from providers.kit.nudging import nudge
from providers.kit.stock import choose
from providers.kit.tools import listing
from providers.simulated.controls import add_controls, done
from providers.simulated.sandbox import Sandbox, Seller
from providers.simulated.simulation import Simulation
from providers.simulated.transit import deliver
from shared.models import Id, Json, Label, Model, validate
from shared.protocol.messages import MANIFEST_PATH
from shared.protocol.site_config import SiteConfig
from shared.sqlite import Sqlite
from shared.times import Zone
from shared.web.site import create_site, json_body, json_response

SHOWN_RESERVATIONS = 20


class Look(Model):
    title: Label
    tagline: Label
    hue: int
    mark: str
    """An SVG path, stroked on a 24 by 24 grid."""
    zone: Zone = "UTC"


class Take(Model):
    offer: Id


class Change(Model):
    fault: Literal["provider-cancels", "provider-moves"]
    confirmation: Label


def open_simulation(config: SiteConfig, seller: Seller) -> Simulation:
    db = Sqlite(config.data / "provider.db", MIGRATIONS)
    return Simulation(seller, config.name, db, lambda: config.trusted_key, nudge=partial(nudge, config))


def simulated_site(
    config: SiteConfig,
    simulation: Simulation,
    look: Look,
    *,
    view: str = "provider/offers.html",
    view_context: Callable[[Sandbox], Json] = lambda sandbox: {},
) -> Flask:
    """`view` is the live part of the page. It gets `look`, `base`, `stock`, `sold`, `reservations`
    and whatever `view_context` returns."""
    app = create_site(
        config.origin,
        static=Path(__file__).parent / "static",
        other_hosts=config.other_hosts,
        framed_by=config.coordinator_origin,
    )
    add_controls(app, config, simulation)

    def render(template: str, sandbox: str, **more: object) -> str:
        with simulation.open(sandbox) as opened:
            context = {
                "version": opened.version(),
                "stock": opened.free_stock(),
                "sold": opened.market.sold,
                "reservations": opened.ledger.latest(SHOWN_RESERVATIONS),
                "cancelled": opened.ledger.cancelled(),
                **view_context(opened),
            }
        frame = {"view": view, "coordinator": config.coordinator_origin, "framed": "framed" in request.args}
        return render_template(template, look=look, base=f"/s/{sandbox}", **frame, **context, **more)

    @app.get(MANIFEST_PATH)
    def manifest() -> Response:
        return json_response(simulation.manifest(look.title))

    @app.get("/")
    def welcome() -> str:
        today = simulation.clock().date()
        public = f"public-{today}"
        simulation.seed(public, today)
        return render("provider/page.html", public, is_public=True)

    @app.get("/s/<sandbox>/")
    def page(sandbox: str) -> str:
        return render("provider/page.html", sandbox, is_public=False)

    @app.get("/s/<sandbox>/view")
    def live_part(sandbox: str) -> str:
        return render(view, sandbox)

    @app.get("/s/<sandbox>/version")
    def version(sandbox: str) -> Response:
        with simulation.open(sandbox) as opened:
            return json_response({"version": opened.version()})

    @app.post("/s/<sandbox>/take")
    def take(sandbox: str) -> Response:
        offer = validate(Take, json_body()).offer
        with simulation.open(sandbox) as opened:
            chosen = choose(opened.free_offer(offer), offer, 1)
            opened.sell_to_another(offer)
        return done(f"Another customer took “{chosen.offer.title}”.")

    @app.post("/s/<sandbox>/change")
    def change(sandbox: str) -> Response:
        asked = validate(Change, json_body())
        terms = simulation.change(sandbox, asked.fault, asked.confirmation)
        what = "withdrawn" if asked.fault == "provider-cancels" else f"now on {terms.when(look.zone)}"
        return done(f"“{terms.title}” is {what}.")

    @app.get("/s/<sandbox>/tools")
    def list_tools(sandbox: str) -> Response:
        return json_response(listing(simulation, sandbox))

    @app.post("/s/<sandbox>/tools/<name>")
    def call_tool(sandbox: str, name: str) -> Response:
        return deliver(simulation, sandbox, name, json_body())

    @app.post("/s/<sandbox>/tools")
    def call_tools(sandbox: str) -> Response:
        return batch_response(simulation, partial(deliver, simulation, sandbox))

    return app
