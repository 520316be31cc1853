"""A split need's plans are those that trying every share finds, with each rule judged part by part."""

from datetime import UTC, datetime, timedelta
from itertools import combinations, product
from random import Random

import pytest

from coordinator import planner
from coordinator.domain.problem import Problem
from shared.protocol.offers import Offer
from shared.refusal import Refusal
from tests.support.problems import read

NOON = datetime(2027, 3, 8, 6, tzinfo=UTC)
RULES = {
    "apart": {"kind": "no_overlap"},
    "named-apart": {"kind": "no_overlap", "needs": ["a", "b"]},
    "order": {"kind": "order", "first": "a", "then": "b"},
    "stars": {"kind": "limit", "attribute": "stars", "min": 3, "each": True, "needs": ["a"]},
}


def unit(rng, name):
    start = NOON + timedelta(days=rng.random() < 0.15, hours=rng.randrange(6))
    terms = {"start": start, "end": start + timedelta(hours=2), "attributes": {"stars": rng.randint(2, 5)}}
    return Offer(provider="p", id=name, title=name, price=rng.randint(1, 9), currency="INR", **terms)


def shares(units, stock, wanted):
    for counts in product(*(range(stock[each.key] + 1) for each in units)):
        used = [each for each, count in zip(units, counts, strict=True) if count]
        if sum(counts) == wanted and len({each.start.date() for each in used}) == 1:
            yield used, sum(each.price * count for each, count in zip(units, counts, strict=True))


def keeps(rules, a, b):
    pairs = list(product(a, b))
    holds = {
        "apart": all(x.end <= y.start or y.end <= x.start for x, y in pairs),
        "order": all(x.end <= y.start for x, y in pairs),
        "stars": all(x.attributes["stars"] >= 3 for x in a),
    }
    return all(holds[name.removeprefix("named-")] for name in rules)


@pytest.mark.parametrize("seed", range(40))
def test_the_planner_finds_the_cheapest_shares_that_keep_every_rule(seed):
    rng = Random(seed)
    rules, wanted = (
        rng.choice([*combinations(RULES, 1), *combinations(RULES, 2)]),
        {"a": 4, "b": rng.choice([1, 3])},
    )
    needs = [{"id": n, "provider": "p", "query": {"quantity": q}, "split": q > 1} for n, q in wanted.items()]
    file = read(needs=needs, rules=[{"id": name, **RULES[name]} for name in rules])
    units = {need: [unit(rng, f"{need}{n}") for n in range(4)] for need in wanted}
    stock = {each.key: rng.randint(1, 3) for offers in units.values() for each in offers}
    offers = {
        need.id: [
            each.model_copy(update={"quantity": count, "price": each.price * count})
            for each in units[need.part_of or need.id]
            for count in range(1, min(stock[each.key], need.query.quantity) + 1)
        ]
        for need in file.scenario.needs
    }
    every = product(*(list(shares(units[need], stock, wanted[need])) for need in wanted))
    best = min(((x + y, len(a) + len(b)) for (a, x), (b, y) in every if keeps(rules, a, b)), default=None)
    solution = planner.plan(Problem(file.scenario, offers, stock, rules=file.rules), patience=20)
    assert ((solution.total, len(solution.choices)) if solution.found else None) == best


@pytest.mark.parametrize(
    ("needs", "named"),
    [
        ([{"id": "a", "query": {"quantity": 51}}], "at most 50"),
        ([{"id": "a"}, {"id": "a:2"}], "split need's part"),
        ([{"id": f"n{n}"} for n in range(6)], "more than 5 needs"),
    ],
)
def test_what_cannot_be_split_is_refused(needs, named):
    with pytest.raises(Refusal, match=named):
        read(needs=[{"provider": "p", "split": True, **need} for need in needs])
