"""What `planpact solve` reports."""

from coordinator.domain.problem import Problem
from coordinator.planner import Solution
from shared.models import Json
from shared.money import format_money


def solution_report(problem: Problem, solution: Solution) -> Json:
    scenario, solved = problem.scenario, solution.status in ("optimal", "feasible")
    chosen = [(need, solution.choices[need.id]) for need in scenario.needs if need.id in solution.choices]
    total = problem.total(solution.choices)
    return {
        "status": solution.status,
        "total": total if solved else None,
        "currency": scenario.currency,
        "total_text": format_money(total, scenario.currency) if solved else None,
        "choices": {need.id: offer.id for need, offer in chosen},
        "conflict": list(solution.conflict),
        "reason": solution.reason,
        "relaxations": [each.text for each in solution.relaxations],
        "itinerary": [
            {"need": need.label, "offer": offer.title, "when": offer.when(scenario.timezone)}
            | {"price": format_money(offer.price, scenario.currency)}
            for need, offer in chosen
        ],
    }
