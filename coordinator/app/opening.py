"""Opens a workspace from a plan that an agent wrote."""

from datetime import UTC, datetime
from threading import Lock
from typing import NamedTuple

from coordinator.app.on_sale import public_sandbox
from coordinator.app.services import Services
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import ScenarioFile, WrittenPlan, parse_plan, resolve_plan, rough_queries
from shared.canonical import digest
from shared.models import Json
from shared.refusal import Refusal
from shared.tools.dispatch import Caller
from shared.words import listed

# A retry may arrive while the first call is still asking the providers.
_OPENING = [Lock() for _ in range(64)]


class Opened(NamedTuple):
    state: Workspace
    twin: Workspace | None
    """The latest that was opened from the same plan. It is `state` itself if no new one was opened."""


def open_plan(services: Services, raw: Json, caller: Caller, compete_with: str | None) -> Opened:
    file = resolve_plan(_with_defaults(services, parse_plan(raw)))
    request = _digest(file)
    with _OPENING[hash(request) % len(_OPENING)]:
        twin = None if compete_with else services.workspaces.opened_from(request, caller)
        if twin and _stands_in(twin):
            return Opened(twin, twin)
        return Opened(services.workspaces.open(file, caller, compete_with, request), twin)


def _digest(file: ScenarioFile) -> str:
    scenario = file.scenario.model_dump(mode="json", exclude={"today", "title", "description"})
    return digest([scenario, [rule.as_json() for rule in file.rules]])


def _stands_in(twin: Workspace) -> bool:
    """A new workspace would be the same, or could book something real again. Sandboxes are worlds apart."""
    is_untouched = not (twin.proposals or twin.past_proposals or twin.edit)
    is_real = not all(provider.sandbox for provider in twin.providers.values())
    return is_untouched or (is_real and bool(twin.reservations or twin.proposals))


def _with_defaults(services: Services, plan: WrittenPlan) -> WrittenPlan:
    if plan.currency and plan.timezone:
        return plan
    today = datetime.now(UTC).date()
    asked = rough_queries(plan, today)
    names = list(dict.fromkeys(name for name, _ in asked))
    pinned = {each.name: each for each in services.workspaces.pin(names, public_sandbox(today), today)}
    found = [services.reader.sample(pinned[name], query) for name, query in asked]
    currencies = {offer.currency for offers in found for offer in offers}
    zones = {offer.zone for offers in found for offer in offers if offer.zone}
    if names and not any(found):  # The workspace will say why, if the providers' wares settle the two.
        sold = [each.sells for each in services.on_sale.suppliers(today, names) if each.sells]
        currencies, zones = (
            {c for each in sold for c in each.prices},
            {z for each in sold for z in each.zones},
        )
    currency = plan.currency or _only(currencies, "currency", "a code such as INR")
    zone = plan.timezone or _only(zones, "timezone", "the IANA name of the zone in which its times are meant")
    return plan.model_copy(update={"currency": currency, "timezone": zone})


def _only(found: set[str], field: str, example: str) -> str:
    if len(found) == 1:
        return next(iter(found))
    cause = f"the providers use {listed(sorted(found))}" if found else "the providers do not settle it"
    message = f"plan: {field}: is missing, and {cause}."
    raise Refusal("invalid_input", message, f"Add {field}: {example}.", {"field": field})
