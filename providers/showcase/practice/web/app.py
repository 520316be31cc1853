"""Wires the room together."""

from pathlib import Path

from flask import Flask, redirect, render_template, request
from werkzeug import Response

from providers.showcase.practice.domain import guitar
from providers.showcase.practice.domain.lesson import BEATS
from providers.showcase.practice.domain.room import EVENTS, Practice, Room, RoomOpened
from providers.showcase.practice.report import report
from providers.showcase.practice.tools import TOOLS
from providers.showcase.practice.web import charts, engraving
from shared.journal.activity import activity
from shared.journal.sqlite import SqliteJournal
from shared.journal.store import Store
from shared.models import Json
from shared.protocol.site_config import SiteConfig
from shared.times import Clock, real_clock
from shared.tools.dispatch import Dispatcher
from shared.web.forwarded_routes import forwarded_routes
from shared.web.site import create_site
from shared.web.stream_routes import stream_routes
from shared.web.visitors import visitors_gate

ROOM = "room"


def create_app(config: SiteConfig, clock: Clock = real_clock) -> Flask:
    app = create_site(config.origin, static=Path(__file__).parent / "static", other_hosts=config.other_hosts)
    journal = SqliteJournal(config.data / "practice.db")
    gate = visitors_gate(app, config)
    dispatcher = Dispatcher(Store(journal, Room, EVENTS, clock), TOOLS, None)
    dispatcher.store.change(ROOM, "system", lambda state: [] if state.version else [RoomOpened()])
    app.register_blueprint(stream_routes(dispatcher, gate, "/r/<stream>"))
    app.register_blueprint(forwarded_routes(config, dispatcher, "/r/{}", ROOM))

    @app.get("/")
    def home() -> Response:
        return redirect(f"/r/{ROOM}")

    @app.get("/r/<stream>", defaults={"template": "room"})
    @app.get("/r/<stream>/view", defaults={"template": "view"})
    def room(stream: str, template: str) -> str:
        call = dispatcher.context(stream, gate.person())
        settings = call.state.settings
        return render_template(
            f"practice/{template}.html",
            base=f"/r/{stream}",
            coordinator=config.coordinator_origin,
            version=call.state.version,
            settings=settings,
            shown=report(settings),
            fields={tool.name: tool.schema["properties"] for tool in TOOLS},
            charts=charts,
            stretch=guitar.stretch,
            staff=lambda: engraving.engraved(engraving.mei_of(settings)),
            to_play=_to_play(settings.practice),
            activity=activity(call.store, call.state, request.args.get("log", type=int)),
            tools=TOOLS.listing(call),
        )

    return app


def _to_play(practice: Practice) -> Json:
    first, last = practice.loop or (1, practice.bars)
    return {
        "notes": [note._asdict() for note in practice.lesson.melody],
        "chords": [chord.pitches for chord in practice.lesson.chords],
        "beatsInBar": BEATS,
        "start": (first - 1) * BEATS,
        "end": last * BEATS,
        "repeats": practice.loop is not None,
        **practice.model_dump(include={"tempo", "melody", "backing", "metronome"}),
    }
