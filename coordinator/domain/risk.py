"""How a plan fares when things take longer than promised: many seeded runs through the rules' own checks."""

from collections import Counter
from datetime import date, timedelta
from random import Random

from coordinator.domain.conditions import Choices
from coordinator.domain.measures import finish_day
from coordinator.domain.problem import Problem
from coordinator.domain.rules.loads import resource_named, workloads
from shared.models import Model
from shared.protocol.offers import Offer

RUNS, FEWEST_RUNS = 200, 20
# Runs times needs times rules. A very large plan gets fewer runs, and the result says how many.
MOST_CHECKS = 200_000
# Shortest, longest and likeliest outcome, as multiples of the estimate. These are assumptions, not data.
OVERRUN = (0.9, 1.3, 1.0)
# A three-night stay does not overrun by a day: only this much of a span can stretch.
LONGEST_STRETCHED = timedelta(hours=8)


class RuleChance(Model):
    id: str
    label: str
    percent: int
    """The share of runs in which the rule held, rounded down."""


class Risk(Model):
    seed: int
    runs: int
    p50_finish: date | None
    p95_finish: date | None
    chances: tuple[RuleChance, ...]
    bottleneck: str | None
    """The label of the resource or need most often behind a broken rule, if any rule ever broke."""


def risk_run(problem: Problem, choices: Choices, seed: int = 0) -> Risk:
    runs = max(FEWEST_RUNS, min(RUNS, MOST_CHECKS // max(len(choices) * len(problem.rules), 1)))
    # A stream for each need gives two proposals the same luck, so their difference is not noise.
    luck = {need: Random(f"{seed}:{need}") for need in choices}
    held: Counter[str] = Counter()
    blamed: Counter[str] = Counter()
    finishes = []
    for _ in range(runs):
        outcome = {
            need: _overrun(problem, offer, luck[need].triangular(*OVERRUN)) for need, offer in choices.items()
        }
        for rule in problem.rules:
            breach = next(rule.breaches(problem, outcome), None)
            if breach is None:
                held[rule.id] += 1
            elif breach.resource or breach.needs:
                blamed[breach.resource or problem.scenario.label(breach.needs[0])] += 1
        finishes.append(finish_day(problem, outcome, workloads(problem, outcome)))
    finishes.sort(key=lambda day: day or date.max)
    return Risk(
        seed=seed,
        runs=runs,
        p50_finish=finishes[(runs - 1) * 50 // 100],
        p95_finish=finishes[(runs - 1) * 95 // 100],
        chances=tuple(
            RuleChance(id=rule.id, label=rule.describe(problem.scenario), percent=100 * held[rule.id] // runs)
            for rule in problem.rules
        ),
        bottleneck=max(blamed, key=blamed.__getitem__, default=None),
    )


def _overrun(problem: Problem, offer: Offer, factor: float) -> Offer:
    """People's effort and the offer's length stretch; prices and draws on pools are as agreed."""
    loads = {
        name: round(load * factor) if resource_named(problem, name).person else load
        for name, load in offer.loads.items()
    }
    end = offer.end
    if offer.start and end:
        end += min(end - offer.start, LONGEST_STRETCHED) * (factor - 1)
    return offer.model_copy(update={"loads": loads, "end": end})
