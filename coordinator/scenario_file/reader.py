"""Reads a whole scenario file."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import PurePath
from zoneinfo import ZoneInfo

from babel.numbers import is_currency

from coordinator.domain.conditions import Conditions
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Rule
from coordinator.domain.rules.busy import Busy
from coordinator.domain.scenario import OBJECTIVES, OF_AN_ATTRIBUTE, Policy, Scenario, StoryStep
from coordinator.scenario_file.names import KnownNames
from coordinator.scenario_file.needs import filled, require_bookable_order, resolve_need, with_parts
from coordinator.scenario_file.rules import require_no_cycle, resolve_rule
from coordinator.scenario_file.setting import Setting, interpret
from coordinator.scenario_file.shape import WrittenScenario
from coordinator.scenario_file.syntax import parse
from shared.protocol.offers import Resource
from shared.words import hyphenated
from shared.written.mistakes import Mistake, build, inside, quoted, require_known, require_unique


@dataclass(frozen=True)
class ScenarioFile:
    scenario: Scenario
    rules: tuple[Rule, ...]
    source: str = field(default="", compare=False)
    """What refusals call it."""

    @property
    def needs_the_server(self) -> bool:
        """Whether it names a provider, or a connected calendar."""
        names_calendar = any(isinstance(rule, Busy) and isinstance(rule.calendar, str) for rule in self.rules)
        return names_calendar or bool(self.scenario.providers)

    def require_known_names(self, conditions: Conditions) -> None:
        """Only the offers and facts can tell whether an attribute or a resource is misspelt."""
        known = KnownNames(conditions)
        try:
            for policy in self.scenario.policies:
                with inside(f"policies[{policy.id}]"):
                    known.check_policy(policy)
            for rule in self.rules:
                with inside(f"rules[{rule.id}]"):
                    known.check_rule(rule)
        except Mistake as mistake:
            raise mistake.refusal("invalid_scenario", self.source) from None


def read_scenario(raw: bytes, filename: str, today: date | None = None) -> ScenarioFile:
    """`today` stands in for the real date; a file that gives its own keeps it."""
    path = PurePath(filename)
    try:
        with _collector_paused():
            file = resolve_scenario(build(WrittenScenario, parse(raw, filename)), path, today)
    except Mistake as mistake:
        raise mistake.refusal("invalid_scenario", path.name[:100]) from None
    if not file.scenario.providers:
        file.require_known_names(listed_problem(file))
    return file


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes many objects and no cycles. Looking for some would take a third of the time."""
    if was_on := gc.isenabled():  # Only a thread that will switch it on again may switch it off.
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def resolve_scenario(written: WrittenScenario, path: PurePath, today: date | None = None) -> ScenarioFile:
    for part in ("needs", "rules", "resources", "policies"):
        require_unique((each.id for each in getattr(written, part)), part)
    scenario = _scenario(written, _setting(written, today), path.stem)
    for policy in scenario.policies:
        with inside(f"policies[{policy.id}]"):
            _check_policy(policy, scenario)
    rules = []
    for rule in written.rules:
        with inside(f"rules[{rule.id}]"):
            rules.append(resolve_rule(rule, scenario))
    require_no_cycle(rules)
    return ScenarioFile(scenario, tuple(rules), path.name[:100])


def listed_problem(file: ScenarioFile) -> Problem:
    scenario = file.scenario
    if scenario.providers:
        asking = [f"needs[{need.id}].provider" for need in scenario.needs if need.providers]
        fix = "List offers and resources in the file, or open it as a workspace with `planpact new`."
        mistake = Mistake("planning from a file alone asks no provider", fix, [*asking, "facts_from"][0])
        raise mistake.refusal("invalid_scenario")
    offers = {need.id: need.offers for need in scenario.needs}
    return Problem(
        scenario, offers, rules=file.rules, resources={each.id: each for each in scenario.resources}
    )


def _setting(written: WrittenScenario, today: date | None) -> Setting:
    currency = written.currency.strip().upper()
    if not is_currency(currency):
        fix = "Use a three-letter code such as INR, USD or EUR."
        raise Mistake(f"{quoted(written.currency)} is not a currency", fix, "currency")
    real = Setting(currency, written.timezone, today or datetime.now(ZoneInfo(written.timezone)).date())
    return Setting(currency, real.zone, interpret(written.given(), today=real.day).get("today", real.today))


def _scenario(written: WrittenScenario, setting: Setting, stem: str) -> Scenario:
    needs = []
    for need in written.needs:
        with inside(f"needs[{need.id}]"):
            needs.append(resolve_need(need, setting))
    require_bookable_order(needs)
    return Scenario(
        name=hyphenated(stem)[:80] or "scenario",
        title=written.title,
        description=written.description,
        currency=setting.currency,
        timezone=setting.zone,
        today=setting.today,
        already_spent=interpret(written.given(), already_spent=setting.money).get("already_spent", 0),
        needs=with_parts(needs),
        facts_from=tuple(written.facts_from),
        resources=tuple(Resource(**{**dict(r), "label": r.label or r.id}) for r in written.resources),
        policies=tuple(Policy(**{**dict(p), "label": p.label or p.id}) for p in written.policies),
        story=tuple(StoryStep(**dict(step)) for step in written.story),
        details=filled(written.details),
    )


def _check_policy(policy: Policy, scenario: Scenario) -> None:
    require_known(policy.while_unlocked, (need.id for need in scenario.needs), "need", "while_unlocked")
    for objective in policy.objectives:
        kind, _, attribute = objective.partition(":")
        if kind not in OF_AN_ATTRIBUTE or not attribute:
            require_known(
                [objective], [*OBJECTIVES, "attribute:NAME", "most:NAME"], "objective", "objectives"
            )
