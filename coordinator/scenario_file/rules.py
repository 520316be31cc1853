"""Rules as they are written in files, tools and forms, and back again."""

from collections.abc import Sequence
from datetime import datetime, time
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import cast, get_args

from coordinator.domain.rules import AnyRule, Budget, Order, Rule
from coordinator.domain.rules.built_in import is_reserved
from coordinator.domain.scenario import Scenario
from coordinator.scenario_file.mistakes import Mistake, build, quoted, require_known
from coordinator.scenario_file.moments import read_clock, write_clock, write_moment
from coordinator.scenario_file.setting import Setting, interpret
from coordinator.scenario_file.shape import WrittenRule
from shared.models import Json
from shared.money import major_units

KINDS: dict[str, type[Rule]] = {
    rule.model_fields["kind"].default: rule for rule in get_args(get_args(AnyRule)[0])
}


def read_rule(written: Json, scenario: Scenario) -> AnyRule:
    filled = {name: value for name, value in written.items() if value not in (None, "")}
    try:
        return cast(AnyRule, resolve_rule(build(WrittenRule, filled), scenario))
    except Mistake as mistake:
        raise mistake.refusal("invalid_input") from None


def write_rule(rule: Rule, scenario: Scenario) -> Json:
    written = {"id": rule.id, "kind": rule.kind} | rule.model_dump(mode="json", exclude_defaults=True)
    for name, value in rule:
        if isinstance(value, datetime):
            written[name] = write_moment(value, scenario.timezone)
        elif isinstance(value, time):
            written[name] = write_clock(value)
    if isinstance(rule, Budget):
        written["max"] = str(major_units(rule.max, scenario.currency))
    return written


def resolve_rule(written: WrittenRule, scenario: Scenario) -> Rule:
    if is_reserved(written.id):
        raise Mistake(f"{quoted(written.id)} is the id of a built-in check", "Choose another id.", "id")
    if written.needs == []:
        raise Mistake("names no need", "Name some, or leave the field out to mean all of them.", "needs")
    setting = Setting(scenario.currency, scenario.timezone, scenario.today)
    fields = interpret(
        written.given(),
        not_before=read_clock,
        not_after=read_clock,
        at=setting.latest,
        planned=setting.day,
        by=setting.day,
    )
    if written.kind == "budget":
        fields = interpret(fields, max=setting.money)
    if "planned" in fields:
        fields.setdefault("by", fields["planned"])
    rule = build(KINDS[written.kind], fields)
    needs = [need.id for need in scenario.needs]
    require_known(written.needs or (), needs, "need", "needs")
    if isinstance(rule, Order):
        require_known([rule.first], needs, "need", "first")
        require_known([rule.then], needs, "need", "then")
    if not scenario.providers:
        # With every offer in the file, a misspelt name would make a rule that quietly checks nothing.
        if written.attribute:
            require_known([written.attribute], listed_attributes(scenario), "attribute", "attribute")
        loaded = (name for need in scenario.needs for offer in need.offers for name in offer.loads)
        if written.resources:
            known = [*(resource.id for resource in scenario.resources), *loaded]
            require_known(written.resources, known, "resource", "resources")
    return rule


def listed_attributes(scenario: Scenario) -> list[str]:
    return [name for need in scenario.needs for offer in need.offers for name in offer.attributes]


def require_no_cycle(rules: Sequence[Rule]) -> None:
    orders = {(rule.first, rule.then): rule.id for rule in rules if isinstance(rule, Order) and not rule.soft}
    graph = TopologicalSorter[str]()
    for first, then in orders:
        graph.add(then, first)
    try:
        graph.prepare()
    except CycleError as error:
        ring = error.args[1]
        ids = ", ".join(sorted(orders[pair] for pair in pairwise(ring)))
        cause = f"the order rules {ids} form a cycle: {' before '.join(ring)}"
        raise Mistake(cause, "Remove or reverse one of them.", "rules") from None
