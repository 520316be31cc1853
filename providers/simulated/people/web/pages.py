"""The desk's page."""

from collections.abc import Callable
from typing import Any, get_args

from flask import Blueprint, redirect, render_template, request
from pydantic_core import from_json
from werkzeug import Response

from providers.simulated.people.domain.launch import Launch
from providers.simulated.people.domain.staff import Employee, Office
from providers.simulated.people.domain.state import Company
from providers.simulated.people.tools.subject import MAX_NOTE, About, DeskCall
from providers.simulated.site import Look
from shared.journal.activity import activity
from shared.journal.store import Store
from shared.models import Json
from shared.protocol.errands import Question
from shared.refusal import Refusal
from shared.tools.dispatch import Dispatcher
from shared.web.gate import Gate

HEAD_OFFICE = "head-office"
"""The sandbox of the desk that belongs to no workspace."""
SHOWN_DESKS = 6


def desk_pages(
    dispatcher: Dispatcher[Company, None],
    gate: Gate,
    open_desk: Callable[[str], None],
    launches: Store[Launch],
    look: Look,
    coordinator: str,
) -> Blueprint:
    pages = Blueprint("people", __name__, static_folder="static", static_url_path="/people")

    @pages.app_url_value_preprocessor
    def find_launch(endpoint: str | None, values: dict[str, Any] | None) -> None:
        """A workspace's id leads to its desk, but to none of the pages that are open to anyone."""
        if values and request.blueprint in (pages.name, "stream", "forwarded", "guarded"):
            for name in values.keys() & {"sandbox", "stream"}:
                for launch in launches.journal.streams(f"{values[name]}--", 1):
                    values[name] = launch.id

    @pages.get("/desk")
    def head_office() -> Response:
        gate.person()
        open_desk(HEAD_OFFICE)
        return redirect(f"/s/{HEAD_OFFICE}/desk")

    @pages.get("/s/<sandbox>/desk", defaults={"template": "desk"})
    @pages.get("/s/<sandbox>/desk/view", defaults={"template": "view"})
    def page(sandbox: str, template: str) -> str:
        caller = gate.person()
        open_desk(sandbox)
        context = _view(dispatcher, launches, dispatcher.context(sandbox, caller))
        return render_template(f"people/{template}.html", look=look, coordinator=coordinator, **context)

    return pages


def _view(dispatcher: Dispatcher[Company, None], launches: Store[Launch], call: DeskCall) -> Json:
    state = call.state
    person = state.staff.get(request.args.get("file", "")) or _last_touched(state)

    def objection(tool: str) -> Refusal | None:
        return dispatcher.tools.find(tool, "human").objection(call, About(employee=person.id))

    streams = dispatcher.store.journal.streams("", 3 * SHOWN_DESKS)
    others = [each for each in streams if _is_listed(each.id, launches)][:SHOWN_DESKS]
    return {
        "state": state,
        "base": f"/s/{state.id}/desk",
        "workspace": state.id.partition("--")[0],
        "is_workspace": _is_workspace(state.id),
        "person": person,
        "objection": objection,
        "offices": get_args(Office),
        "max_note": MAX_NOTE,
        "activity": activity(call.store, state, request.args.get("log", type=int)),
        "tools": dispatcher.tools.listing(call),
        "launch": launches.load(state.id),
        "launches": [(launches.load(each.id), from_json(each.summary)) for each in others],
    }


def question(state: Company) -> Question | None:
    """The open form, for the page on which a passkey confirms it."""
    if not ((form := state.open_form) and state.pending):
        return None
    return Question(
        heading=f"End {form.name}’s employment?",
        lines=[*f"Reason given: {form.reason}".splitlines(), "This cannot be undone."],
        button=f"Terminate {form.name}",
        fingerprint=state.pending.fingerprint,
        page=f"/s/{state.id}/desk",
    )


def _last_touched(state: Company) -> Employee:
    """With no file chosen, the page follows the work, even that of an agent outside this browser."""
    if form := state.open_form:
        return state.staff[form.employee]
    return max(state.staff.values(), key=lambda person: person.papers[-1].version if person.papers else -1)


def _is_listed(sandbox: str, launches: Store[Launch]) -> bool:
    """One with a key after its workspace's id is a member's, unless the coordinator has told its title."""
    return _is_workspace(sandbox) and ("--" not in sandbox or bool(launches.journal.version(sandbox)))


def _is_workspace(sandbox: str) -> bool:
    return sandbox != HEAD_OFFICE and not sandbox.startswith("public-")
