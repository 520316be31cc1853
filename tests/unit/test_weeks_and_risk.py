"""Weekly load and the risk run, against figures worked by hand."""

from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from coordinator.domain import risk
from coordinator.domain.measures import measure
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Budget, Capacity, DeliveryDate, NoOverlap, Order
from coordinator.domain.scenario import Need, Overrun, Scenario
from shared.protocol.offers import Offer, Resource
from shared.workdays import Days


def september(day):
    return date(2027, 9, day)


def task(who, points, first, last):
    start, end = datetime(2027, 9, first, 9, tzinfo=UTC), datetime(2027, 9, last, 17, tzinfo=UTC)
    return Offer(
        provider="t", id=who, title=who, price=0, currency="USD", start=start, end=end, loads={who: points}
    )


def problem_of(choices, *rules, away=(), overrun=None):
    needs = tuple(Need(id=need, label=need) for need in choices)
    setting = {"currency": "USD", "timezone": "UTC", "today": september(6), "overrun": overrun or Overrun()}
    team = {n: Resource(id=n, label=n, capacity=10, weekly=True, away=away) for n in ("ann", "bo", "cy")}
    offers = {need: [offer] for need, offer in choices.items()}
    return Problem(Scenario(name="s", title="s", needs=needs, **setting), offers, rules=rules, resources=team)


def test_work_falls_on_the_days_that_its_owner_is_there():
    choices = {"a": task("ann", 16, 6, 17), "b": task("ann", 3, 13, 17)}
    assert [week.percent for week in measure(problem_of(choices), choices).loads[0].weeks] == [80, 110]
    # Two days away leave eight for 16 points: 6 on a capacity of 6, then 10 and 3 on 10.
    problem = problem_of(choices, away=(Days(first=september(4), last=september(7)),))
    assert [week.percent for week in measure(problem, choices).loads[0].weeks] == [100, 130]


CHAIN = {"a": task("ann", 18, 6, 17), "b": task("bo", 1, 20, 20), "c": task("cy", 1, 22, 22)}
RULES = (
    Order(id="ab", first="a", then="b"),
    Order(id="bc", first="b", then="c"),
    DeliveryDate(id="due", planned=september(22), by=september(24), slips_above=1000),
)


def test_an_overrun_travels_down_a_chain(monkeypatch):
    """With 90, 100 and 130%, a factor exceeds x with chance (1.3 - x)² / 0.12. Ten days run over by one
    from 1.05 (52%), by two from 1.15 (19%), by three from 1.25 (2%), and never by four. One day never does.
    So b is late in 52%, c, with a day to spare, in 19%, and the end moves by two days at most."""
    monkeypatch.setattr(risk, "RUNS", 1000)
    found = risk.risk_run(problem_of(CHAIN, *RULES), CHAIN)
    assert [each.percent for each in found.chances] == [
        pytest.approx(48, abs=4),
        pytest.approx(81, abs=4),
        100,
    ]
    assert (found.p50_finish, found.p95_finish, found.bottleneck) == (september(22), september(23), "a")


def test_the_assumed_overrun_is_the_one_that_is_run_and_every_breach_is_counted():
    choices = {"a": task("ann", 2, 6, 6), "b": task("bo", 9, 6, 6), "c": task("cy", 9, 6, 6)}
    exact = problem_of(choices, Capacity(id="load"), overrun=Overrun(least=100, likely=100, most=100))
    assert risk.risk_run(exact, choices).all_hold_percent == 100
    slow = exact.scenario.model_copy(update={"overrun": Overrun(least=120, likely=120, most=120)})
    assert risk.risk_run(replace(exact, scenario=slow), choices).culprits == {"bo": 200, "cy": 200}


@pytest.mark.parametrize("terms", [{"cancel_fee": 30}, {"final": True}])
def test_a_kept_booking_that_overruns_is_not_charged_as_cancelled(terms):
    booking = task("ann", 18, 6, 17).model_copy(update={"price": 100, **terms})
    other = booking.model_copy(update={"id": "other"})
    problem = replace(problem_of({"a": booking}, Budget(id="cap", max=110)), booked={"a": booking})
    assert risk.risk_run(problem, {"a": booking}).all_hold_percent == 100
    assert risk.risk_run(problem, {"a": other}).all_hold_percent == 0


def test_the_parts_of_a_split_need_do_not_clash_in_a_risk_run():
    seat = task("ann", 1, 6, 6).model_copy(update={"loads": {}})
    choices = {"seats": seat, "seats:2": seat}
    problem = problem_of(choices, NoOverlap(id="apart"))
    needs = Need(id="seats", label="Seats", split=True).with_parts()
    split = replace(problem, scenario=problem.scenario.model_copy(update={"needs": needs}))
    assert risk.risk_run(split, choices).all_hold_percent == 100
    assert risk.risk_run(problem, choices).all_hold_percent == 0
