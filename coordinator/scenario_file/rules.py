"""Rules as they are written in files, tools and forms, and back again."""

from collections.abc import Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import cast

from coordinator.domain.conditions import Conditions
from coordinator.domain.rules import KINDS, AnyRule, Order, Rule
from coordinator.domain.rules.built_in import is_reserved
from coordinator.domain.scenario import Scenario
from coordinator.scenario_file.names import KnownNames
from coordinator.scenario_file.setting import Setting, interpret
from coordinator.scenario_file.shape import WrittenRule
from coordinator.scenario_file.spellings import SYNTAX
from shared.models import Json
from shared.written.mistakes import Mistake, build, quoted, require_known


def read_rule(written: Json, conditions: Conditions) -> AnyRule:
    try:
        rule = resolve_rule(build(WrittenRule, written), conditions.scenario)
        KnownNames(conditions).check_rule(rule)
    except Mistake as mistake:
        raise mistake.refusal("invalid_input") from None
    return cast(AnyRule, rule)


def write_rule(rule: Rule, scenario: Scenario) -> Json:
    setting, filled = Setting.of(scenario), rule.model_dump(exclude_defaults=True)
    return {"id": rule.id, "kind": rule.kind} | {
        name: SYNTAX[how.spelling].write(setting, getattr(rule, name))
        for name, how in rule.written_fields().items()
        if name in filled
    }


def resolve_rule(written: WrittenRule, scenario: Scenario) -> Rule:
    if is_reserved(written.id):
        raise Mistake(f"{quoted(written.id)} is the id of a built-in check", "Choose another id.", "id")
    require_known([written.kind], KINDS, "kind of rule", "kind")
    kind, setting = KINDS[written.kind], Setting.of(scenario)
    readers = {
        name: partial(SYNTAX[how.spelling].read, setting) for name, how in kind.written_fields().items()
    }
    rule = build(kind, interpret(_meant(written, kind), **readers))
    for field, name in rule.names("need", "needs"):
        require_known([name], (need.id for need in scenario.needs), "need", field)
    return rule


def _meant(written: WrittenRule, kind: type[Rule]) -> Json:
    """One flat schema serves every kind, and models put something empty in the fields they do not mean."""
    own = kind.written_fields()
    foreign = {name for other in KINDS.values() for name in other.written_fields()} - own.keys()

    def is_placeholder(name: str, value: object) -> bool:
        if name in foreign:
            return _is_blank(value) or value in (0, "0")
        return name in own and (_is_blank(value) or (value is False and own[name].spelling != "flag"))

    return {name: value for name, value in written.given().items() if not is_placeholder(name, value)}


def _is_blank(value: object) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or (isinstance(value, str) and not value.strip())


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
