"""What `planpact solve` reports."""

from coordinator.domain.problem import Problem
from coordinator.planner import Solution
from coordinator.wording.planning import OUT_OF_TIME, distance, impossible
from shared.models import Json
from shared.money import format_money


def solution_report(problem: Problem, solution: Solution, unsold: str = "") -> Json:
    """`unsold` says why providers have nothing for a need."""
    scenario, solved = problem.scenario, solution.status in ("optimal", "feasible")
    chosen = [(need, solution.choices[need.id]) for need in scenario.needs if need.id in solution.choices]
    impasse = solution.impasse
    total = problem.total(solution.choices)
    return {
        "status": solution.status,
        "total": total if solved else None,
        "gap": solution.gap._asdict() if solution.gap else None,
        "gap_text": distance(problem, solution),
        "currency": scenario.currency,
        "total_text": format_money(total, scenario.currency) if solved else None,
        "choices": {need.id: offer.id for need, offer in chosen},
        "conflict": list(impasse.conflict) if impasse else [],
        "reason": f"{impossible(impasse)} {unsold}".strip() if impasse else "" if solved else OUT_OF_TIME,
        "relaxations": [each.text for each in impasse.ways_out] if impasse else [],
        "itinerary": [
            {"need": need.label, "offer": offer.title, "when": offer.when(scenario.timezone)}
            | {"price": format_money(offer.price, scenario.currency)}
            for need, offer in chosen
        ],
    }
