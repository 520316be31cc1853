"""Holds a plan against everything that it must satisfy, and says why other offers were passed over."""

from collections.abc import Iterable

from coordinator.domain.conditions import Choices
from coordinator.domain.problem import Problem
from coordinator.domain.rules import KINDS
from coordinator.domain.rules.base import Check
from coordinator.domain.rules.constraints import same_terms
from shared.models import Model
from shared.money import format_money
from shared.protocol.offers import Offer

__all__ = ["Check", "Verdict", "blocking", "check_plan", "why_not"]


class Verdict(Model):
    offer: Offer
    chosen: bool
    reasons: tuple[str, ...]
    rule_ids: tuple[str, ...]
    """The checks that it would break. Empty for an offer that fits."""


def check_plan(problem: Problem, choices: Choices) -> list[Check]:
    checks = [rule.check(problem, choices) for rule in problem.rules_in_force]
    if choices or not problem.left_out:
        return checks
    # Someone who has walked away from a plan is not held to its rules.
    moot = {"ok": True, "applies": False, "message": "Nothing is planned.", "needs": ()}
    return [each.model_copy(update=moot) if each.kind in KINDS else each for each in checks]


def blocking(checks: Iterable[Check]) -> list[Check]:
    return [check for check in checks if not check.ok and not check.soft]


def why_not(problem: Problem, choices: Choices, need: str) -> list[Verdict]:
    """For each offer of a need, what speaks against it while the rest of the plan stays as it is."""
    rules = problem.rules_in_force
    # What is already wrong with other needs is no reason against this one's offers.
    elsewhere = {
        breach.text
        for rule in rules
        for breach in rule.breaches(problem, choices)
        if breach.needs and need not in breach.needs
    }

    def verdict(offer: Offer) -> Verdict:
        swapped = {**choices, need: offer}
        against = [
            (rule.id, breach.seen_from.get(need, breach.text) + (" (a preference)" if rule.soft else ""))
            for rule in rules
            for breach in rule.breaches(problem, swapped)
            if need in breach.needs or breach.text not in elsewhere
        ]
        chosen = same_terms(choices.get(need), offer)
        reasons = tuple(reason for _, reason in against)
        if not reasons and not chosen:
            reasons = (_price_difference(problem, problem.total(swapped) - problem.total(choices)),)
        rule_ids = tuple(dict.fromkeys(rule_id for rule_id, _ in against))
        return Verdict(offer=offer, chosen=chosen, reasons=reasons, rule_ids=rule_ids)

    return [verdict(offer) for offer in problem.offers_beside(choices, need)]


def _price_difference(problem: Problem, extra: int) -> str:
    amount = format_money(abs(extra), problem.scenario.currency)
    if extra > 0:
        return f"fits, but costs {amount} more"
    return f"fits, and costs {amount} less" if extra else "fits, at the same cost"
