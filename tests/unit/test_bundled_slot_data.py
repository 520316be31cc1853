"""The slot sellers' data, put to the real planner: the stories must follow from it on any date."""

from dataclasses import replace
from datetime import date, timedelta
from functools import cache

import pytest

from coordinator import planner
from coordinator.domain.problem import Problem
from coordinator.scenario_file import bundled, read_scenario
from providers.kit.stock import Stock
from providers.simulated.slots.shop import load_shop
from tests.support.providers import TODAY

shop_of = cache(load_shop)


def problem_on(name, today=TODAY):
    def offers(need):
        shop = shop_of(provider := need.providers[0])
        stock = [Stock(shop.offer(provider, slot, today), slot.units, slot.item) for slot in shop.offers]
        return [entry.terms(need.query.quantity) for entry in stock if entry.matches(need.query)]

    file = read_scenario(bundled()[name].read_bytes(), f"{name}.toml", today)
    return Problem(file.scenario, {need.id: offers(need) for need in file.scenario.needs}, rules=file.rules)


def after_losing(problem, choices, need):
    left = [offer for offer in problem.offers[need] if offer != choices[need]]
    booked = {other: offer for other, offer in choices.items() if other != need}
    return replace(problem, offers={**problem.offers, need: left}, booked=booked)


def broken(problem, choices):
    return [rule.id for rule in problem.rules if not rule.holds(problem, choices)]


def cheapest(problem):
    return {need: min(offers, key=lambda offer: offer.price) for need, offers in problem.offers.items()}


def test_the_moves_cheapest_offers_clash_and_its_repair_rejects_two_slots_for_two_reasons():
    problem = problem_on("move")
    assert broken(problem, cheapest(problem)) == ["one-at-a-time"]
    first = planner.plan(problem)
    after = after_losing(problem, first.choices, "internet")
    reasons = [broken(after, {**after.booked, "internet": offer}) for offer in after.offers["internet"]]
    assert reasons == [["one-at-a-time"], ["budget"], []]
    assert (first.total, planner.repair(after, first.choices).total) == (4550_00, 4850_00)


@pytest.mark.parametrize("need", ["electricity", "movers", "mail", "internet"])
def test_the_move_can_be_repaired_whichever_slot_is_lost(need):
    problem = problem_on("move")
    first = planner.plan(problem).choices
    assert planner.repair(after_losing(problem, first, need), first).found


def test_the_trip_ends_in_a_replaced_transfer_on_every_date_of_the_year():
    for day in range(366):
        problem = problem_on("trip", date(2028, 1, 1) + timedelta(days=day))
        assert "clear-the-airport" in broken(problem, cheapest(problem))
        first = planner.plan(problem)
        after = after_losing(problem, first.choices, "flight")
        flights = after.offers["flight"]
        assert all(broken(after, {**after.booked, "flight": flight}) for flight in flights)
        second = planner.replace(after, first.choices)
        changed = [need for need in first.choices if second.choices[need] != first.choices[need]]
        assert (changed, first.total, second.total) == (["flight", "transfer"], 114_400_00, 123_600_00)
