from dataclasses import dataclass
from pathlib import Path

from flask import render_template_string
from pydantic import Field

from shared.journal.events import Change, Event, State
from shared.journal.sqlite import SqliteJournal
from shared.journal.store import Store
from shared.protocol.site_config import SiteConfig
from shared.times import real_clock
from shared.tools.dispatch import Dispatcher, Write
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset
from shared.web.site import create_site
from shared.web.stream_routes import stream_routes
from shared.web.visitors import visitors_gate


@dataclass
class Timer(State):
    minutes: int = 0


class TimerSet(Event):
    minutes: int

    def apply(self, state, stamp):
        state.minutes = self.minutes

    def describe(self):
        return Change(f"Set the timer to {self.minutes} minutes")


class SetTimer(Write):
    minutes: int = Field(ge=0, le=180)


tools = Toolset()


@tools.add("Set the timer")
def set_timer(call, arguments: SetTimer):
    """Set how long the timer runs."""
    event = TimerSet(minutes=arguments.minutes)
    state = call.change(lambda state: [] if state.minutes == event.minutes else [event])
    return Reply(f"The timer is at {state.minutes} minutes.", {"minutes": state.minutes})


VIEW = """<h1>{{ timer.minutes }} minutes</h1>
<button data-action="/t/kitchen/actions/set_timer" data-args='{"minutes": 4}'>Tea</button>"""
PAGE = """{% extends "base.html" %}{% block body %}
<main id="view" class="page" data-version="{{ timer.version }}">VIEW</main>
<script type="module" src="/page.js"></script>{% endblock %}""".replace("VIEW", VIEW)
SCRIPT = 'import { openPage } from "/shared/page.js"; openPage("/t/kitchen");'


def create_app(config: SiteConfig):
    app, journal = create_site(config.origin), SqliteJournal(Path(config.data, "timer.db"))
    gate = visitors_gate(app, config)
    dispatcher = Dispatcher(Store(journal, Timer, [TimerSet], real_clock), tools, None)
    dispatcher.store.change("kitchen", "system", lambda state: [] if state.version else [TimerSet(minutes=0)])
    app.register_blueprint(stream_routes(dispatcher, gate, "/t/<stream>"))

    def draw(template):
        return render_template_string(template, timer=dispatcher.context("kitchen", gate.person()).state)

    app.add_url_rule("/", "page", lambda: draw(PAGE))
    app.add_url_rule("/t/kitchen/view", "view", lambda: draw(VIEW))
    app.add_url_rule("/page.js", "script", lambda: (SCRIPT, {"Content-Type": "text/javascript"}))
    return app
