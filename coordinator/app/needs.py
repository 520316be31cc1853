"""Changing what the person needs, and whom it is for. None of it books or cancels anything."""

from collections.abc import Collection, Mapping
from functools import partial

from coordinator.app.services import WorkspaceCall
from coordinator.domain import needs, recording
from coordinator.domain.scenario import Need
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import read_need, write_scenario
from coordinator.wording.needs import describe_need
from shared.journal.events import Event
from shared.models import Json
from shared.refusal import Refusal
from shared.words import hyphenated, unused_id


def with_id(written: Json, taken: Collection[str] = ()) -> Json:
    """A person names a need, and never sees its id."""
    stem = hyphenated(str(written.get("label", "")).lower())[:60] or "need"
    return written | {"id": unused_id(stem, taken)}


def add_need(call: WorkspaceCall, written: Json) -> Need:
    """It takes no removed need's id, since rules and bookings may still name that."""
    scenario = call.state.scenario
    return set_need(call, with_id(written, [each.id for each in (*scenario.needs, *scenario.removed)]))


def set_need(call: WorkspaceCall, written: Json) -> Need:
    """Nothing is journalled until the need's providers have answered for it."""
    state, services = call.state, call.services
    need = read_need(written, state.scenario)
    old = state.scenario.find(need.id)
    if old:  # An agent cannot read details back to repeat them, and an id is a poor swap for a label.
        need = need.model_copy(
            update={name: getattr(old, name) for name in {"details", "label"} - set(written)}
        )
    if need == old:
        return need
    if refusal := needs.cannot_edit(state, need.id):
        raise refusal
    listed = recording.listed_providers([need])
    recording.require_distinct([*state.providers.values(), *listed], need.providers)
    parties = [*services.workspaces.enlist(state, need.providers), *listed]
    draft = state.fork()
    draft.providers.update({provider.name: provider for provider in parties})
    on_sale = {}
    if not (old and old.asks_the_same_as(need)):
        earlier = (each.query for each in needs.reservations_of(state, need.id) if each.query)
        on_sale = {query: services.reader.on_sale(draft, need, query) for query in {need.query, *earlier}}

    def decide(now: Workspace) -> list[Event]:
        return needs.set_need(now, need, parties, on_sale, partial(describe_need, draft))

    call.change(decide)
    call.state = services.reader.try_refresh(call.state, [need.id])
    return need


def remove_need(call: WorkspaceCall, need: str) -> None:
    scenario = call.state.scenario
    if not any(each.id == need for each in (*scenario.needs, *scenario.removed)):
        fix = f"Use one of: {', '.join(each.id for each in scenario.asked[:20])}."
        raise Refusal("unknown_target", f"There is no need {need!r}.", fix)
    call.change(lambda state: needs.remove_need(state, need, partial(describe_need, state)))


def as_scenario_file(state: Workspace) -> str:
    if state.scenario.project:
        raise Refusal(
            "imported", "A scenario file cannot hold a team's own project.", "Export its task sheet."
        )
    return write_scenario(state.scenario, [each.rule for each in state.rules.values()])


def saved_details(call: WorkspaceCall) -> dict[str, str]:
    """Those of the caller's that a provider here asks for, and that the workspace lacks."""
    state, saved = call.state, call.services.accounts.people.get(call.caller.person).details
    asked = {name for each in state.providers.values() if each.details for name in each.details.properties}
    return {name: value for name, value in saved.items() if name in asked - state.scenario.details.keys()}


def set_details(call: WorkspaceCall, details: Mapping[str, str]) -> None:
    trimmed = {name: value.strip() for name, value in details.items()}
    call.change(lambda state: needs.set_details(state, trimmed))
