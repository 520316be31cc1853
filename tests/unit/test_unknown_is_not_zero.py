"""A rule that cannot be checked never passes."""

from dataclasses import replace

import pytest

from coordinator import planner
from coordinator.domain.checks import blocking, check_plan
from coordinator.domain.measures import measure
from coordinator.domain.unknown_terms import stand_in
from tests.support.problems import choose, ids_of, problem_with, slot

TRIP = {
    "hotel": [slot("silent", 1), slot("four", 9, "15:00", "16:00", attributes={"stars": 4})],
    "taxi": [slot("cab", 1, "10:00", "11:00")],
    "visa": [slot("stamp", 1)],
}


def check_of(problem, **ids):
    return check_plan(problem, choose(problem, **ids))[-1]


@pytest.mark.parametrize(
    ("rule", "unsaid"),
    [
        ({"kind": "limit", "attribute": "stars", "max": 5, "each": True}, "stars"),
        ({"kind": "limit", "attribute": "stars", "min": 1}, "stars"),
        ({"kind": "order", "first": "taxi", "then": "hotel"}, "time"),
        ({"kind": "deadline", "at": "+9d"}, "time"),
        ({"kind": "daily_window", "not_before": "09:00"}, "time"),
        ({"kind": "no_overlap"}, "time"),
    ],
)
def test_an_offer_that_does_not_say_blocks_a_hard_rule_and_is_not_planned(rule, unsaid):
    problem = problem_with(TRIP, rule)
    check = check_of(problem, hotel="silent", taxi="cab", visa="stamp")
    assert check.message == f"Hotel cannot be checked: silent does not state its {unsaid}."
    assert check.unknown
    assert blocking([check])
    assert ids_of(planner.plan(problem))["hotel"] == "four"


def test_a_rule_with_no_needs_says_which_it_checked():
    problem = problem_with(TRIP, {"kind": "limit", "attribute": "stars", "min": 4, "each": True})
    check = check_of(problem, hotel="four", taxi="cab", visa="stamp")
    assert (check.ok, check.applies) == (True, True)
    assert check.message == "Every offer is in range; checked Hotel, as nothing else states its stars."


@pytest.mark.parametrize(
    "rule",
    [
        {"kind": "limit", "attribute": "stars", "max": 4},
        {"kind": "order", "first": "taxi", "then": "hotel"},
        {"kind": "deadline", "at": "+9d"},
    ],
)
def test_a_rule_with_nothing_to_check_earns_no_tick(rule):
    check = check_of(problem_with(TRIP, rule), visa="stamp")
    assert (check.ok, check.applies) == (True, False)
    assert check.message.startswith("Nothing to check")


def test_an_offer_does_not_win_an_objective_by_saying_nothing():
    needs = {"flight": [slot("silent", 1), slot("stated", 9, attributes={"co2": 300})], "visa": TRIP["visa"]}
    problem = problem_with(needs, policies=[{"id": "green", "objectives": ["attribute:co2"]}])
    assert ids_of(planner.plan(problem)) == {"flight": "stated", "visa": "stamp"}


@pytest.mark.parametrize(
    "rule",
    [
        {"kind": "daily_window", "not_before": "09:00"},
        {"kind": "match", "tag": "seat", "none_of": ["middle"]},
        {"kind": "limit", "attribute": "stops", "max": 0, "each": True},
    ],
)
def test_a_rule_on_each_offer_spares_what_is_arranged_unless_it_names_it(rule):
    poor = {"tags": {"seat": "middle"}, "attributes": {"stops": 1}}
    good = {"tags": {"seat": "aisle"}, "attributes": {"stops": 0}}
    needs = {
        "flight": [slot("bought", 0, "06:00", "07:00", standing=True, **poor)],
        "bus": [slot("poor", 1, "08:00", "09:00", **poor), slot("good", 2, "10:00", "11:00", **good)],
    }
    problem = problem_with(needs, rule)
    assert ids_of(planner.plan(problem)) == {"flight": "bought", "bus": "good"}
    check = check_of(problem, flight="bought", bus="good")
    assert check.ok
    assert check.message.endswith("; not checked, as already arranged: Flight.")
    assert not check_of(problem, flight="bought").applies
    assert not planner.plan(problem_with(needs, rule | {"needs": ["flight"]})).found


def test_only_attributes_that_something_adds_up_are_figures():
    each = {"kind": "limit", "attribute": "stars", "min": 1, "each": True}
    for rule, sums in ((each, {}), (each | {"each": False}, {"stars": 4})):
        problem = problem_with(TRIP, rule)
        assert measure(problem, choose(problem, hotel="four")).attributes == sums
        assert measure(problem, choose(problem, hotel="silent")).attributes == {}


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize(("needs", "is_kept"), [([], False), (["visa"], False), (["taxi"], True)])
def test_a_budget_does_not_count_a_booking_of_unknown_price_as_free(needs, is_kept, soft):
    problem = problem_with(TRIP, {"kind": "budget", "max": 500, "needs": needs, "soft": soft})
    lost = stand_in(problem.offers["visa"][0].provider, problem.scenario.currency)
    problem = replace(problem, booked={"visa": lost}, offers={**problem.offers, "visa": [lost]})
    check = check_of(problem, hotel="four", taxi="cab", visa=lost.id)
    assert (check.ok, check.unknown) == (is_kept, not is_kept)
    found = planner.plan(problem)
    if is_kept or soft:
        assert ids_of(found)["visa"] == lost.id
    else:
        assert check.message == "The total cannot be checked: the price of Visa is not known."
        assert found.status == "infeasible"
