"""Several plans side by side, within one short answer."""

from collections.abc import Iterable
from textwrap import shorten

from coordinator.app.supposing import Supposed
from coordinator.domain.conditions import Choices
from coordinator.domain.measures import measure
from coordinator.domain.problem import Problem
from coordinator.domain.workspace import Workspace
from coordinator.planner import Solution
from coordinator.ui.tools import rows
from coordinator.wording.choices import plan_title
from coordinator.wording.planning import caveat, distance, impossible
from coordinator.wording.terms import total_in
from shared.models import Json
from shared.times import format_moment
from shared.tools.envelope import Reply
from shared.tools.paging import fitting

ROWS = 950
"""Characters for all the plans of one answer."""


def plan_row(state: Workspace, problem: Problem, choices: Choices, beside: Choices | None, room: int) -> Json:
    """Its figures, and the offers in which it differs from the plan `beside` it: with none, all."""
    figures, name = measure(problem, choices), "offers" if beside is None else "differs"
    other = beside or {}
    row: Json = {"total": total_in(state, figures.total), "finish": figures.finish and str(figures.finish)}
    row["overload_percent"] = figures.overload or None
    row["soft_rules_broken"] = [rule.id for rule in problem.rules if not rule.holds(problem, choices)][:3]
    changed = [need.id for need in state.scenario.needs if choices.get(need.id) != other.get(need.id)]
    changed.sort(key=lambda need: -abs(_price(choices, need) - _price(other, need)))
    differs = fitting((_offer(state, need, choices) for need in changed), room)
    return rows.present(row | {name: differs, "more": len(changed) - len(differs) or None})


def _price(choices: Choices, need: str) -> int:
    return choices[need].price if need in choices else 0


def _offer(state: Workspace, need: str, choices: Choices) -> str:
    if (offer := choices.get(need)) is None:
        return f"{need}: nothing"
    when = f", {format_moment(offer.start, offer.zone or state.scenario.timezone)}" if offer.start else ""
    return f"{need}: {shorten(offer.title, 45, placeholder='…')}{when}"


def room_for(plans: int) -> int:
    """What each has left for its offers, after its title and figures."""
    return min(450, ROWS // plans - 125)


def what_if(state: Workspace, supposed: Supposed, untried: list[str]) -> Reply:
    """`untried` names the arguments that were left out and could show more."""
    policy, real, now, imagined, then = supposed
    best, room = then[0].solution, room_for(len(then) + 1)
    data: Json = {"tried": fitting(_tried(real, imagined), 200)}
    data["now"] = plan_row(state, real, now.choices, now.choices, 0) if now.found else now.status
    if not best.found:
        ways = [way.text for way in best.impasse.ways_out] if best.impasse else []
        data |= rows.present({"then": best.status, "ways_out": fitting(ways, 400)})
        return Reply(f"{why_none(state, best)} Nothing was changed.", data)
    plans = [
        {"title": plan_title(state, imagined, policy, each, best.choices)}
        | plan_row(state, imagined, each.solution.choices, now.choices, room)
        | ({"possible_now": True} if _is_allowed(real, each.solution.choices) else {})
        for each in then
    ]
    data |= rows.present({"then": plans[0], "other_plans": plans[1:], "gap": distance(imagined, best)})
    is_dull = best.choices == now.choices and now.found and not then[1:]
    hint = f" Add {' or '.join(untried)} to see what else it would allow." if is_dull and untried else ""
    return Reply(f"{verdict(state, supposed)}{hint} Nothing was changed or proposed.", data)


def why_none(state: Workspace, best: Solution) -> str:
    said = impossible(best.impasse, caveat(state))[:500] if best.impasse else "The planner ran out of time."
    return f"With that: {said}"


def verdict(state: Workspace, supposed: Supposed) -> str:
    now, best = supposed.now, supposed.then[0].solution
    assert best.total is not None
    total = total_in(state, best.total)
    if now.total is None:
        return f"That would allow a plan, for {total}."
    if best.choices != now.choices:
        more = best.total - now.total
        change = (
            f"{rows.money(state, abs(more))} {'more' if more > 0 else 'less'} than" if more else "the same as"
        )
        return f"The best plan would change, and cost {total}: {change} now."
    said = f"By “{supposed.policy.label}” that gains nothing: the best plan stays the same, at {total}."
    opened = sum(not _is_allowed(supposed.real, each.solution.choices) for each in supposed.then)
    return f"{said} It would allow {opened} of the other plans." if opened else said


def _is_allowed(problem: Problem, choices: Choices) -> bool:
    return all(rule.soft or rule.holds(problem, choices) for rule in problem.rules_in_force)


def _tried(real: Problem, imagined: Problem) -> Iterable[str]:
    kept = {rule.id for rule in imagined.rules_in_force}
    yield from (rule.describe(real.scenario) for rule in imagined.rules if rule not in real.rules)
    yield from (f"Without “{r.describe(real.scenario)}”" for r in real.rules_in_force if r.id not in kept)
