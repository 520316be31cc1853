"""Why there is no plan: a minimal set of rules that cannot all hold, and the least that would mend it."""

from collections.abc import Sequence
from itertools import islice

from coordinator.domain.impasse import BY_THE_PERSON, Impasse, Relaxation, WayOut
from coordinator.domain.rules import Capacity, Rule
from coordinator.domain.rules.built_in import EveryNeedSettled
from coordinator.domain.rules.constraints import Forbid
from coordinator.domain.rules.facts import Doable
from coordinator.domain.scenario import Scenario
from coordinator.planner.inquiry import Inquiry
from coordinator.planner.mixes import Mix, is_about_money, mixes
from coordinator.planner.search import Search
from coordinator.planner.trade_offs import levers, trade_offs
from shared.words import listed

MOST_RELAXATIONS = 5
MOST_MIXES = 3
MOST_TRADE_OFFS = 6


def explanation(search: Search, rules: Sequence[Rule]) -> Impasse:
    """`rules` are known to have no plan."""
    scenario = search.problem.scenario
    if bare := tuple(need for need, options in search.options.of_need.items() if not options):
        cause = f"no offer is available for {listed([scenario.label(need) for need in bare])}"
        return Impasse(cause=cause, conflict=(EveryNeedSettled().id,), without_offers=bare)
    inquiry, rules = Inquiry(search), [rule for rule in rules if search.constraints(rule)]
    traded = list(islice(trade_offs(inquiry, rules), MOST_TRADE_OFFS)) if scenario.facts_from else []
    open_to_change = [
        rule for rule in rules if rule.removal != "never" and not (traded and rule in levers(rules))
    ]
    # Money goes first, while there is surely time: it is the likeliest way out, and takes one search.
    for_money = {
        rule: _relax(inquiry, rule, rules) for rule in list(filter(is_about_money, open_to_change))[:1]
    }
    with inquiry.sparing_half():
        conflict = inquiry.minimal(rules)
    alone: dict[Rule, Relaxation] = {}
    for rule in (rule for rule in conflict if rule in open_to_change):
        if len(alone) < MOST_RELAXATIONS and (
            relaxation := for_money[rule] if rule in for_money else _relax(inquiry, rule, rules)
        ):
            alone[rule] = relaxation
    has_figure = any(each.rule for each in alone.values())
    may_drop = not any(rule.removal in BY_THE_PERSON for rule in alone)
    mixed = traded if traded or has_figure else islice(mixes(inquiry, rules, conflict, may_drop), MOST_MIXES)
    return Impasse(
        cause=_cause(search, conflict) + _absences(search, conflict),
        conflict=tuple(rule.id for rule in conflict),
        relaxations=tuple(alone.values()),
        mixes=tuple(_way_out(scenario, mix) for mix in mixed),
    )


def _cause(search: Search, conflict: list[Rule]) -> str:
    scenario = search.problem.scenario
    quoted = listed([f"“{rule.describe(scenario)}”" for rule in conflict])
    forbidden = {
        option
        for constraint in search.program(conflict).constraints
        if isinstance(constraint, Forbid)
        for option in constraint.options
    }
    for need, options in search.options.of_need.items():
        if forbidden.issuperset(options):
            return f"no offer for {scenario.label(need)} satisfies {quoted}"
    if len(conflict) == 1:
        return f"no choice of offers satisfies {quoted}"
    return f"{quoted} cannot {'both' if len(conflict) == 2 else 'all'} hold"


def _absences(search: Search, conflict: list[Rule]) -> str:
    """The rules' own words do not say who is away."""
    away = [each.label for each in search.problem.resources.values() if each.absent]
    matters = away and any(isinstance(rule, Doable | Capacity) for rule in conflict)
    return f"; {listed(away)} can take no work" if matters else ""


def _relax(inquiry: Inquiry, rule: Rule, rules: Sequence[Rule]) -> Relaxation | None:
    """None if changing this rule alone is not enough."""
    scenario = inquiry.search.problem.scenario
    others = [other for other in rules if other is not rule]
    amounts = [
        (amount, adjustment)
        for adjustment in rule.adjustments()
        if (amount := inquiry.least_amount(adjustment, others, lowest=1)) is not None
    ]
    if amounts:
        amount, adjustment = min(amounts, key=lambda pair: pair[0])
        return _change(scenario, rule, adjustment.loosened(amount))
    return _change(scenario, rule, None) if inquiry.is_possible(others) else None


def _change(scenario: Scenario, old: Rule, new: Rule | None, outcome: str = " would do") -> Relaxation:
    text = (new.as_suggestion(scenario) if new else old.as_removal(scenario)) + outcome
    return Relaxation(
        action="change_rule" if new else old.removal,
        target=old.target,
        text=text,
        rule=new and new.as_written,
    )


def _way_out(scenario: Scenario, mix: Mix) -> WayOut:
    changes = tuple(_change(scenario, old, new, outcome="") for old, new in mix.items())
    together = " together" if len(changes) > 1 else ""
    return WayOut(
        text=f"{listed([each.text for each in changes], most=20)} would do{together}", changes=changes
    )
