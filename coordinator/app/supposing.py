"""What other rules would give. Nothing is proposed, and no rule changes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from coordinator import planner
from coordinator.app.planning import best_plans, chosen_policy
from coordinator.app.services import WorkspaceCall
from coordinator.domain.evaluation import problem_of
from coordinator.domain.problem import Problem
from coordinator.domain.scenario import Policy
from coordinator.scenario_file import read_rule, write_rule
from shared.models import Json
from shared.written.mistakes import Mistake, require_known


class Supposed(NamedTuple):
    policy: Policy
    real: Problem
    now: planner.Solution
    imagined: Problem
    then: list[planner.Alternative]
    """The best comes first. It is the present best again if the other rules gain nothing on that."""


def suppose(
    call: WorkspaceCall, changes: Sequence[Json], policy_id: str | None, optimise: Sequence[str], count: int
) -> Supposed:
    state = call.state = call.services.reader.refresh(call.state)
    real = imagined = problem_of(state)
    for change in changes:
        imagined = _changed(imagined, change)
    policy = chosen_policy(real, policy_id, optimise)
    now = best_plans(state, real, policy, 1, explain=False)[0].solution
    then = best_plans(state, imagined, policy, count)
    best = then[0].solution
    if now.found and best.found and planner.is_as_good(imagined, policy, now.choices, best.choices):
        kept = planner.Alternative(replace(best, choices=now.choices, total=now.total))
        then = [kept, *(each for each in then[1:] if each.solution.choices != now.choices)]
    return Supposed(policy, real, now, imagined, then)


def _changed(problem: Problem, change: Json) -> Problem:
    """A change to a rule gives only the fields that differ. The only rule of its kind needs no id."""
    rules = {rule.id: rule for rule in problem.rules}
    fields = {name: value for name, value in change.items() if name != "drop" and value not in (None, "")}
    if not fields.keys() & {"id", "kind"}:
        raise _refusal(Mistake("an entry names no rule", "Give each entry an id, a kind or both."))
    alike = [rule.id for rule in problem.rules if rule.kind == fields.get("kind")]
    if "id" not in fields and len(alike) > 1:
        cause = f"there are {len(alike)} rules of that kind"
        raise _refusal(Mistake(cause, f"Give one of the ids {', '.join(alike[:10])}, or a new id.", "id"))
    name = str(fields.get("id") or next(iter(alike), fields.get("kind", "")))
    is_dropped = change.get("drop") in (True, "true")
    if is_dropped or "kind" not in fields:
        locks = {f"lock:{need}": need for need in problem.locks if is_dropped}
        try:
            require_known([name], [*rules, *locks], "rule", "id")
        except Mistake as mistake:
            raise _refusal(mistake) from None
        if is_dropped:
            pins = {need: key for need, key in problem.locks.items() if need != locks.get(name)}
            return replace(problem, rules=[rule for rule in problem.rules if rule.id != name], locks=pins)
    if (old := rules.get(name)) and fields.get("kind", old.kind) == old.kind:
        fields = write_rule(old, problem.scenario) | fields
    rules[name] = read_rule(fields | {"id": name}, problem)
    return replace(problem, rules=list(rules.values()))


def _refusal(mistake: Mistake) -> Exception:
    return mistake.refusal("invalid_input", "what_if")
