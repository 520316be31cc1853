"""What each kind of rule accepts, and the words in which it refuses."""

from dataclasses import replace
from datetime import date
from random import Random

import pytest
from pydantic import TypeAdapter

from coordinator.domain.checks import blocking, check_plan, why_not
from coordinator.domain.measures import measure
from coordinator.domain.risk import risk_run
from coordinator.domain.rules import AnyRule
from tests.support.problems import choose, problem_with, slot
from tests.support.random_problems import random_problem

VISITS = {"movers": [slot("m", 3000, "10:00", "14:00")], "net": [slot("n", 2150, "14:00", "15:00")]}
DELIVERY = {"kind": "delivery_date", "planned": "2027-09-30", "slips_above": 125}


def failed(problem, choices=None):
    choices = {need: offers[0] for need, offers in problem.offers.items()} if choices is None else choices
    return {check.id: check.message for check in check_plan(problem, choices) if not check.ok}


def team(*rules, away=()):
    tasks = {
        "api": [slot("now", 0, loads={"ann": 70}, skill="qa")],
        "app": [slot("now", 0, loads={"bo": 64}, skill="qa")],
    }
    skills = {"ann": ["qa"], "bo": ["qa"], "cy": []}
    people = [{"id": n, "capacity": 100, "skills": s, "absent": n in away} for n, s in skills.items()]
    problem = problem_with(tasks, *rules, resources=people)
    return problem, choose(problem, api="now", app="now")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"kind": "budget", "max": 5150}, None),
        ({"kind": "budget", "max": 5000}, "Total ₹5,150 is over the ₹5,000 budget."),
        ({"kind": "daily_window", "not_before": "10:00", "not_after": "15:00"}, None),
        ({"kind": "daily_window", "not_before": "10:01"}, "Movers starts at 10:00, before 10:01."),
        ({"kind": "daily_window", "not_before": "10:01", "needs": ["net"]}, None),
        ({"kind": "daily_window", "not_after": "14:30"}, "Net ends at 15:00, after 14:30."),
        ({"kind": "no_overlap"}, None),
        (
            {"kind": "no_overlap", "gap_minutes": 1},
            "Movers, Mon 1 Mar 10:00–14:00, is less than 1 min from Net, Mon 1 Mar 14:00–15:00.",
        ),
        ({"kind": "order", "first": "movers", "then": "net", "max_gap_minutes": 0}, None),
        ({"kind": "order", "first": "net", "then": "movers"}, "Movers starts 5 h before Net ends."),
        (
            {"kind": "order", "first": "movers", "then": "net", "gap_minutes": 90},
            "Net starts only 0 min after Movers ends, and needs 1 h 30 min.",
        ),
        ({"kind": "deadline", "at": "+0d 15:00"}, None),
        (
            {"kind": "deadline", "at": "+0d 14:00"},
            "Net ends Mon 1 Mar 15:00, after the deadline of Mon 1 Mar 14:00.",
        ),
    ],
)
def test_a_rule_holds_up_to_its_edge_and_gives_figures_past_it(rule, message):
    assert failed(problem_with(VISITS, rule)).get(rule["kind"]) == message


def test_one_paisa_over_is_over_budget():
    problem = problem_with({"tea": [slot("cup", 19.99)]}, {"kind": "budget", "max": 19.98})
    assert failed(problem) == {"budget": "Total ₹19.99 is over the ₹19.98 budget."}


def test_an_offer_that_runs_past_midnight_is_outside_the_day():
    night = {"id": "n", "price": 1, "start": "+0d 17:00", "end": "+1d 09:00"}
    assert failed(problem_with({"job": [night]}, {"kind": "daily_window", "not_after": "18:00"}))


def test_a_limit_on_each_offer_judges_a_missing_attribute_only_for_named_needs():
    needs = {"hotel": [slot("h", 1, attributes={"stars": 4})], "taxi": [slot("t", 1)]}
    rule = {"kind": "limit", "attribute": "stars", "min": 4, "each": True}
    assert not failed(problem_with(needs, rule))
    assert failed(problem_with(needs, rule | {"needs": ["taxi"]})) == {
        "limit": "Taxi cannot be checked: t does not state its stars."
    }


def test_a_soft_rule_fails_without_blocking():
    problem = problem_with(VISITS, {"kind": "budget", "max": 1, "soft": True})
    assert failed(problem)
    assert not blocking(check_plan(problem, choose(problem, movers="m", net="n")))


def test_built_in_checks_catch_gaps_changed_terms_and_broken_locks():
    problem = problem_with(VISITS, locks={"movers": None})
    dearer = problem.offers["movers"][0].model_copy(update={"price": 1})
    assert failed(problem, {"movers": dearer}) == {
        "every-need-settled": "Net has no offer.",
        "available": "Movers: m is now offered on other terms.",
        "lock:movers": "Movers is locked to having no offer.",
    }


def test_two_needs_cannot_both_take_the_last_unit():
    needs = {"mine": [slot("seat", 1)], "yours": [slot("seat", 1)]}
    assert "available" in failed(problem_with(needs, stock={("listed", "seat"): 1}))
    assert not failed(problem_with(needs, stock={("listed", "seat"): 2}))


def test_an_offer_in_another_currency_is_not_available():
    problem = problem_with({"net": [slot("n", 1)]})
    foreign = problem.offers["net"][0].model_copy(update={"currency": "USD"})
    assert "priced in USD" in failed(replace(problem, offers={"net": [foreign]}))["available"]


def test_each_offer_passed_over_has_its_own_reason():
    others = [
        slot("good", 1000, "14:00", "15:00"),
        slot("clash", 900, "13:00", "15:00"),
        slot("dear", 2150, "15:00", "16:00"),
        slot("fine", 1200, "16:00", "17:00"),
    ]
    early = {"kind": "daily_window", "not_before": "11:00"}  # The movers break it, whatever net does.
    rules = [{"kind": "budget", "max": 5000}, {"kind": "no_overlap"}, early]
    problem = problem_with(VISITS | {"net": others}, *rules)
    verdicts = why_not(problem, choose(problem, movers="m", net="good"), "net")
    assert [(verdict.chosen, verdict.rule_ids, verdict.reasons) for verdict in verdicts] == [
        (True, (), ()),
        (False, ("no_overlap",), ("overlaps Movers, Mon 1 Mar 10:00–14:00",)),
        (False, ("budget",), ("total ₹5,150 is over the ₹5,000 budget",)),
        (False, (), ("fits, but costs ₹200 more",)),
    ]


def test_an_absent_persons_work_lands_on_qualified_colleagues_and_delays_delivery():
    problem, choices = team(DELIVERY, {"kind": "capacity", "max_overload_percent": 50}, away=["bo"])
    figures = measure(problem, choices)
    assert [load.percent for load in figures.loads] == [134, 0, 0]
    assert (figures.overload, figures.slip_days, figures.finish) == (34, 2, date(2027, 10, 4))
    assert failed(problem) == {
        "delivery_date": "Delivery is Mon 4 Oct, after Thu 30 Sep: with ann at 134% it slips 2 working days.",
        "fact:doable": "App relies on bo, who is unavailable.",
    }


def test_work_that_nobody_can_do_has_no_finish_date():
    problem, choices = team(DELIVERY, away=["ann", "bo"])
    assert measure(problem, choices).finish is None
    assert "Nobody can take over" in failed(problem)["delivery_date"]


def test_a_pool_has_only_what_is_supplied_and_allows_no_overload():
    needs = {"job": [slot("j", 0, loads={"days": 5})], "hire": [slot("h", 1, supplies={"days": 4})]}
    problem = problem_with(needs, {"kind": "capacity", "max_overload_percent": 50})
    assert failed(problem) == {"capacity": "Days: 5 needed, 4 available."}


def test_work_needs_the_skill():
    people = [{"id": "cy", "capacity": 9}]
    problem = problem_with(
        {"job": [slot("j", 0, loads={"cy": 1}, skill="qa")]}, {"kind": "skills"}, resources=people
    )
    assert failed(problem) == {"skills": "Job needs the skill qa, which cy lacks."}


def test_a_risk_run_is_repeatable_and_blames_the_visit_with_no_slack():
    problem = problem_with(VISITS, {"kind": "no_overlap"}, {"kind": "budget", "max": 9000})
    choices = choose(problem, movers="m", net="n")
    risk = risk_run(problem, choices)
    overlap, budget = (chance.percent for chance in risk.chances)
    assert 15 < overlap < 35  # A quarter of the overrun distribution lies below the estimate.
    assert (budget, risk.bottleneck) == (100, "Movers")
    assert risk == risk_run(problem, choices)


def test_overrunning_effort_moves_the_pessimistic_finish():
    risk = risk_run(*team(DELIVERY | {"slips_above": 80}))
    assert risk.p50_finish == date(2027, 9, 30) < risk.p95_finish
    assert risk.bottleneck == "ann"


def test_rules_survive_the_journal():
    stored = TypeAdapter(AnyRule)
    for rule in (rule for seed in range(40) for rule in random_problem(Random(seed)).rules):
        assert stored.validate_python(rule.as_json()) == rule
