"""The planner's answers equal those of trying every plan against the checks."""

from dataclasses import replace
from datetime import date
from itertools import combinations
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coordinator import planner
from coordinator.domain.checks import check_plan
from coordinator.domain.measures import deliveries, measure
from coordinator.domain.scenario import Policy
from coordinator.planner import bounds, engine
from tests.support.random_problems import every_plan, random_problem

OBJECTIVES = ["cost", "changes", "peak_load", "finish", "attribute:fuss"]
ONE_OFFER_AT_A_TIME = ("daily_window", "deadline", "skills", "match", "earliest", "busy")
seeds = st.integers(0, 2**32)
quick = settings(max_examples=120, suppress_health_check=list(HealthCheck))


@pytest.fixture(params=["whole", "by floors"], autouse=True)
def either_route(request, monkeypatch):
    """Problems this small would never reach the pruning that large ones rely on."""
    if request.param == "by floors":
        monkeypatch.setattr(engine, "FEW_OPTIONS", -1)
        monkeypatch.setattr(engine, "FIRST_SHARE", 1)
        monkeypatch.setattr(bounds, "FIRST_SHARE", 1)


PREFIXES = {"unlock": "lock:", "give_up_booking": "booked:"}


def with_bookings(rng, problem):
    intended = {need: rng.choice(offers) for need, offers in problem.offers.items()}
    return replace(problem, booked={n: o for n, o in intended.items() if rng.random() < 0.35}), intended


def failures(problem, kept):
    """Every plan, with the ids of the hard rules that it breaks."""
    hard = [rule for rule in problem.rules_in_force if not rule.soft]
    return [
        (
            plan,
            {rule.id for rule in hard if not rule.holds(problem, plan)}
            | {f"booked:{need}" for need in kept if plan.get(need) != problem.booked[need]},
        )
        for plan in every_plan(problem)
    ]


def fuss(problem, need, offer):
    """What is left unsaid is worse than anything that the need's offers state, unless it is booked."""
    stated = [each.attributes["fuss"] for each in problem.offers[need] if each.attributes]
    if offer == problem.booked.get(need):
        return offer.attributes.get("fuss", min(stated, default=0))
    return offer.attributes.get("fuss", max(stated, default=-1) + 1)


def score(problem, plan, objectives, baseline):
    figures = measure(problem, plan)
    stuck = any(load.person and load.percent is None for load in figures.loads)
    values = {
        "cost": figures.total,
        "changes": sum(plan.get(need) != baseline.get(need) for need in problem.offers),
        "peak_load": 10**6 if stuck else figures.peak_load or 0,
        "finish": figures.finish or (date.max if deliveries(problem) else date.min),
        "attribute:fuss": sum(fuss(problem, need, offer) for need, offer in plan.items()),
    }
    broken = sum(not check.ok for check in check_plan(problem, plan))
    return [broken, lapses(problem, plan), *(values[name] for name in objectives)]


def lapses(problem, plan):
    """How many needs break a soft rule on their own, and how few must be let off those about clashes."""
    soft = [rule for rule in problem.rules if rule.soft]
    pairwise = [rule for rule in soft if rule.is_pairwise]
    each = [r for r in soft if r.kind in ONE_OFFER_AT_A_TIME or getattr(r, "each", False)]
    alone = sum(not rule.holds(problem, {need: offer}) for rule in each for need, offer in plan.items())
    kept = (dict(some) for size in range(len(plan), -1, -1) for some in combinations(plan.items(), size))
    most = next(some for some in kept if all(rule.holds(problem, some) for rule in pairwise))
    return alone + len(plan) - len(most)


def assert_best(solution, problem, kept, objectives, baseline):
    valid = [plan for plan, broken in failures(problem, kept) if not broken]
    assert solution.status == ("optimal" if valid else "infeasible")
    if valid:
        assert solution.choices in valid
        assert solution.total == problem.total(solution.choices)
        best = min(score(problem, plan, objectives, baseline) for plan in valid)
        assert score(problem, solution.choices, objectives, baseline) == best


def final_needs(problem):
    return [need for need, booking in problem.booked.items() if booking.final]


@quick
@given(seeds)
def test_a_plan_is_the_best_by_its_policy(seed):
    rng = Random(seed)
    problem, _ = with_bookings(rng, random_problem(rng))
    objectives = rng.sample(OBJECTIVES, rng.randint(1, 3))
    standing = {need: o for need, offers in problem.offers.items() for o in offers if o.standing}
    solution = planner.plan(problem, Policy(id="p", label="P", objectives=objectives))
    ranking = [*objectives, "cost", "changes"]
    assert_best(solution, problem, final_needs(problem), ranking, standing | problem.booked)


@quick
@given(seeds)
def test_a_repair_keeps_bookings_and_changes_least(seed):
    rng = Random(seed)
    problem, intended = with_bookings(rng, random_problem(rng))
    assert_best(planner.repair(problem, intended), problem, problem.booked, ["changes", "cost"], intended)


@quick
@given(seeds)
def test_a_replacement_costs_least_with_its_fees(seed):
    rng = Random(seed)
    problem, intended = with_bookings(rng, random_problem(rng))
    solution = planner.replace(problem, intended)
    assert_best(solution, problem, final_needs(problem), ["cost", "changes"], intended)


@quick
@given(seeds)
def test_conflicts_are_minimal_and_relaxations_are_the_least_that_work(seed):
    rng = Random(seed)
    problem, intended = with_bookings(rng, random_problem(rng))
    solution = planner.repair(problem, intended)
    if solution.status != "infeasible" or solution.impasse.conflict == ("every-need-settled",):
        return
    sold_out = {key for key, left in problem.stock.items() if not left}
    plans = [
        (plan, broken)
        for plan, broken in failures(problem, problem.booked)
        if "every-need-settled" not in broken
        and all(offer.key not in sold_out or problem.booked.get(n) == offer for n, offer in plan.items())
    ]
    conflict = set(solution.impasse.conflict)
    assert all(broken & conflict for _, broken in plans)
    for member in conflict:
        assert any(broken & conflict == {member} for _, broken in plans)
    enough_alone = {member for member in conflict if any(broken == {member} for _, broken in plans)}
    assert {
        PREFIXES.get(each.action, "") + each.target for each in solution.impasse.relaxations
    } == enough_alone - {rule.id for rule in problem.rules_in_force if rule.removal == "never"}
    for relaxation in (each for each in solution.impasse.relaxations if each.rule):
        candidates = [plan for plan, broken in plans if broken == {relaxation.target}]
        assert any(relaxation.rule.holds(problem, plan) for plan in candidates)
        [original] = [rule for rule in problem.rules if rule.id == relaxation.target]
        adjustment, turn = next(
            (adjustment, turn)
            for turn in range(1, 10_000)
            for adjustment in original.adjustments()
            if turn <= adjustment.most and adjustment.loosened(turn) == relaxation.rule
        )
        assert not any(adjustment.loosened(turn - 1).holds(problem, plan) for plan in candidates)


def ways_to_change(rule):
    """By how much is given up: the rule, the rule with every figure given way, and nothing."""
    once = [each.loosened(each.most) for each in rule.adjustments() if each.most]
    twice = [each.loosened(each.most) for looser in once for each in looser.adjustments() if each.most]
    return [((0, 0), rule), *(((0, 1), looser) for looser in once + twice), ((1, 0), None)]


@quick
@given(seeds)
def test_mixes_work_and_none_is_smaller(seed):
    rng = Random(seed)
    problem = random_problem(rng)
    more = [rule.changed(id=f"more-{rule.id}") for rule in random_problem(Random(seed + 1)).rules]
    fitting = [rule for rule in more if set(rule.named_needs) <= problem.offers.keys()]
    problem = replace(problem, rules=[*problem.rules, *fitting], surplus=())
    impasse = planner.plan(problem).impasse
    if not impasse or impasse.without_offers or any(each.rule for each in impasse.relaxations):
        return
    hard = [rule for rule in problem.rules_in_force if not rule.soft]
    changeable = {rule.id: rule for rule in hard if rule.removal in ("drop_rule", "unlock")}
    del changeable["every-need-settled"]
    fixed = [rule for rule in hard if rule.id not in changeable]
    plans = [plan for plan in every_plan(problem) if all(rule.holds(problem, plan) for rule in fixed)]

    def size(plan):
        """The rules that this plan needs dropped, and loosened."""
        least = [
            next(cost for cost, rule in ways_to_change(each) if rule is None or rule.holds(problem, plan))
            for each in changeable.values()
        ]
        return sum(drops for drops, _ in least), sum(loosened for _, loosened in least)

    def allows_a_plan(changes):
        rules = [rule for rule in (changeable | changes).values() if rule]
        return any(all(rule.holds(problem, plan) for rule in rules) for plan in plans)

    ways = [way for way in impasse.ways_out if way.can_be_taken]
    assert bool(ways) == bool(plans)
    for way in impasse.mixes:
        changes = {PREFIXES.get(each.action, "") + each.target: each.rule for each in way.changes}
        assert allows_a_plan(changes)
        for name, rule in changes.items():
            assert not allows_a_plan(changes | {name: changeable[name]})
            for adjustment in changeable[name].adjustments() if rule else ():
                turns = (by for by in range(1, min(adjustment.most, 3000)) if adjustment.loosened(by) == rule)
                if by := next(turns, None):
                    assert not allows_a_plan(changes | {name: adjustment.loosened(by - 1)})
    if impasse.mixes or (plans and min(map(size, plans))[0] == 0):
        dropped = [each.rule is None for each in impasse.mixes[0].changes]
        assert (sum(dropped), len(dropped) - sum(dropped)) == min(map(size, plans))


@settings(quick, max_examples=30)
@given(seeds)
def test_alternatives_keep_the_rules_and_differ_as_they_say(seed):
    problem = random_problem(Random(seed))
    policy = Policy(id="p", label="P", objectives=[Random(seed).choice(OBJECTIVES)])
    best, *others = planner.alternatives(problem, policy, 5)
    assert best.solution.choices == planner.plan(problem, policy).choices
    valid = [plan for plan, broken in failures(problem, ()) if not broken]
    shown = [best.solution.choices]
    for solution, how in others:
        plan = solution.choices
        assert plan in valid
        assert plan not in shown
        if how.kind in ("cost", "finish"):
            ours = score(problem, plan, [how.kind], {})
            assert ours == min(score(problem, each, [how.kind], {}) for each in valid)
            assert all(ours[-1] < score(problem, each, [how.kind], {})[-1] for each in shown)
        elif how.need:
            assert all(plan[how.need] != each.get(how.need) for each in shown)
        shown.append(plan)
