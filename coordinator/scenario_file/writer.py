"""Writes needs and rules back as a file, which reads to the same values."""

from collections.abc import Iterable

import tomli_w

from coordinator.domain.rules import Rule
from coordinator.domain.scenario import Need, Scenario
from coordinator.scenario_file.rules import write_rule
from coordinator.scenario_file.shape import WrittenArranged
from shared.models import Json
from shared.money import major_units
from shared.protocol.offers import Offer
from shared.written.moments import write_moment

_HEADER = "# Needs and rules only: opening this file starts afresh, with no booking and no lock.\n"


def write_scenario(scenario: Scenario, rules: Iterable[Rule]) -> str:
    gone, notes, written = {need.id for need in scenario.removed}, [], []
    for rule in rules:
        narrowed = _without(rule, gone)
        if narrowed != rule:
            fate = "no longer names it" if narrowed else "is left out"
            notes.append(f"# The rule {rule.id} named a need that was removed, and {fate}.\n")
        if narrowed:
            written.append(write_rule(narrowed, scenario))
    document = {
        **scenario.model_dump(mode="json", include={"title", "description", "currency", "timezone", "today"}),
        "already_spent": scenario.already_spent and _money(scenario.already_spent, scenario),
        "facts_from": scenario.facts_from,
        "details": scenario.details,
        "needs": [write_need(need, scenario) for need in scenario.asked],
        "rules": written,
        "resources": [each.model_dump(mode="json", exclude_defaults=True) for each in scenario.resources],
        "policies": [
            each.as_json() | {"while_unlocked": [need for need in each.while_unlocked if need not in gone]}
            for each in scenario.policies
        ],
    }
    return "".join([_HEADER, *notes, "\n", tomli_w.dumps({name: v for name, v in document.items() if v})])


def write_need(need: Need, scenario: Scenario) -> Json:
    written = need.model_dump(mode="json", exclude_defaults=True, exclude={"providers", "query", "offers"})
    if need.arranged:
        return written | {"arranged": _arranged(need.arranged, scenario)}
    if not need.providers:
        return written | {"offers": [_listed(offer, scenario) for offer in need.offers]}
    query = need.query.model_dump(mode="json", exclude_defaults=True) | {
        name: write_moment(moment, scenario.timezone)
        for name in ("earliest", "latest")
        if (moment := getattr(need.query, name))
    }
    provider = list(need.providers) if need.providers[1:] else need.providers[0]
    return written | {"provider": provider} | ({"query": query} if query else {})


def _arranged(offer: Offer, scenario: Scenario) -> Json:
    return {
        name: value
        for name, value in _listed(offer, scenario).items()
        if name in WrittenArranged.model_fields
    }


def _listed(offer: Offer, scenario: Scenario) -> Json:
    written = offer.model_dump(mode="json", exclude={"currency"}, exclude_defaults=True)
    if offer.cancel_fee:
        written["cancel_fee"] = _money(offer.cancel_fee, scenario)
    for step in written.get("cancel_fees", ()):
        step["fee"] = _money(step["fee"], scenario)
    if offer.start and offer.end:
        zone = offer.zone or scenario.timezone
        written |= {
            "start": write_moment(offer.start, zone),
            "end": write_moment(offer.end, offer.end_zone or zone),
        }
    return written | {"price": _money(offer.price, scenario)}


def _money(minor: int, scenario: Scenario) -> str:
    return str(major_units(minor, scenario.currency))


def _without(rule: Rule, gone: set[str]) -> Rule | None:
    """A file cannot name a need that it lacks. None if nothing is left for the rule to be about."""
    named = list(rule.names("need", "needs"))
    left = {
        field: [need for where, need in named if where == field and need not in gone]
        for field, name in named
        if name in gone
    }
    if not all(left.values()):
        return None
    try:
        return type(rule).model_validate(dict(rule) | left)
    except ValueError:
        return None
