"""The planner's answers in words."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from coordinator.domain.impasse import Impasse
from coordinator.domain.plan import Plan
from coordinator.domain.problem import Problem
from coordinator.domain.scenario import Need, Policy
from coordinator.domain.workspace import Workspace
from coordinator.planner import Solution
from coordinator.wording.needs import provider_titles
from shared.money import format_money
from shared.words import counted, listed

OUT_OF_TIME = "The planner ran out of time, though a plan may exist."
_UNITS = {
    "soft": "lapse",
    "changes": "change",
    "finish": "day",
    "end": "minute",
    "peak_load": "load point",
    "risk": "load point",
    "released": "unit",
}


def impossible(impasse: Impasse, caveat: str = "") -> str:
    return f"Impossible, because {impasse.cause}{caveat}."


def repair_title(state: Workspace, plan: Plan) -> str:
    given_up = list(dict.fromkeys(state.label(step.need) for step in plan.cancels))
    if not given_up:
        return "Repair, keeping what is booked"
    return f"Repair, keeping every booking but {listed(given_up)}"[:120]


def nothing_on_sale(
    state: Workspace, needs: Sequence[str] | None = None, item: Callable[[str], str] = str
) -> str:
    """`item` words an item's id. An agent needs the id itself, to ask again with."""
    bare = [
        n for n in state.scenario.asked if not state.listings.get(n.id) and (needs is None or n.id in needs)
    ]
    explained = [f"Nothing is on sale for {need.label}{_why(state, need, item)}." for need in bare[:2]]
    rest = [f"Nor for {listed([need.label for need in bare[2:]])}."] if bare[2:] else []
    return " ".join([*explained, *rest])


def _why(state: Workspace, need: Need, item: Callable[[str], str]) -> str:
    if (scarcity := state.scarcity.get(need.id)) is None:
        return ""
    query, zone = need.query, state.scenario.timezone
    if not scarcity.causes:
        return f", or for anything else at {listed(provider_titles(state, need))}"
    causes = {
        "quantity": f"the quantity {query.quantity:,}",
        "dates": "its dates",
        "item": f"the item “{item(query.item or '')}”",
    }
    why = f", because of {listed([causes[each] for each in scarcity.causes])}"
    if scarcity.items:
        return f"{why}. Otherwise there is, for example: {', '.join(map(item, scarcity.items))}"
    if not scarcity.examples:
        return why
    if scarcity.causes == ("quantity",):
        return f"{why}: no one offer has more than {scarcity.most:,}. It could be split across several"
    examples = (
        ", ".join(filter(None, [f"“{each.title[:50]}”", each.when(zone)])) for each in scarcity.examples
    )
    return f"{why}. Otherwise there is, for example: {'; '.join(examples)}"


def distance(problem: Problem, solution: Solution) -> str:
    """How far from best a plan is proven to be, at most. Empty if it is the best."""
    if solution.gap is None:
        return ""
    objective, at_most = solution.gap
    kind, _, name = objective.partition(":")
    if kind in ("cost", "loss"):
        amount = format_money(at_most, problem.scenario.currency)
        if kind == "cost" and solution.total:
            amount += f" ({-(-1000 * at_most // solution.total) / 10:g}%)"
    else:
        amount = f"{at_most:,} in {name.replace('_', ' ')}" if name else counted(at_most, _UNITS[kind])
    return f"within {amount} of the best"


def why_default(problem: Problem, policy: Policy) -> str:
    """Empty unless locks have made it the default in another's place."""
    passed = takewhile(lambda each: each.id != policy.id, problem.scenario.policies)
    locked = [problem.scenario.label(need) for each in passed for need in each.while_unlocked]
    return f" (the default with {listed(locked, 2)[:60]} locked)" if locked else ""


def caveat(state: Workspace) -> str:
    """Neither "best" nor "impossible" is the whole truth while a provider's offers are missing."""
    names = sorted({state.providers[name].title for names in state.unheard.values() for name in names})
    return f" (without {', '.join(names[:4])}, which gave no usable answer)" if names else ""
