from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from providers.showcase.process.domain.graph import CENT
from providers.showcase.process.domain.proof import find_breach
from providers.showcase.process.domain.sample import refund_process
from tests.support.process_studio import add, build, connect, demand, disconnect

LIMIT = Decimal(500)
cents = st.integers(0, 12).map(lambda n: n * CENT)


@st.composite
def tangles(draw):
    """Small graphs with loops, gaps and overlapping conditions, over a range that can be enumerated."""
    kinds = draw(st.lists(st.sampled_from(["action", "decision", "approval"]), min_size=1, max_size=4))
    inner = [f"s{n}" for n in range(len(kinds))]
    pairs = [(a, b) for a in ["start", *inner, "pay"] for b in [*inner, "pay", "end"] if a != b]
    edges = []
    for source, target in draw(st.lists(st.sampled_from(pairs), min_size=5, max_size=14, unique=True)):
        low, high = sorted(draw(st.sets(cents, min_size=2, max_size=2)))
        terms = [{}, {"probability": 0.01}, {"above": low}, {"up_to": high}, {"above": low, "up_to": high}]
        edges.append(connect(source, target, **draw(st.sampled_from(terms))))
    return build(
        add("start", "start"),
        *map(add, inner, kinds),
        add("pay", pays_refund=True),
        add("end", "end"),
        *edges,
        demand(min_amount=draw(st.integers(0, 4)) * CENT, max_amount=draw(st.integers(4, 12)) * CENT),
    )


def onward(graph, key, amount):
    exits = [edge for edge in graph.edges.values() if edge.source == key]
    plain = [edge for edge in exits if edge.above is None and edge.up_to is None]
    met = [
        edge
        for edge in exits
        if edge not in plain
        and (edge.above is None or edge.above < amount)
        and (edge.up_to is None or amount <= edge.up_to)
    ]
    return [edge.target for edge in met or plain]


def slips_through(graph, amount, path=("start",)):
    """Tries every walk, going round each loop up to twice."""
    if path[-1] == "pay" and all(graph.steps[key].kind != "approval" for key in path):
        return True
    steps = [key for key in onward(graph, path[-1], amount) if path.count(key) < 2 and len(path) < 9]
    return any(slips_through(graph, amount, (*path, key)) for key in steps)


def test_the_proof_agrees_with_trying_every_amount_on_every_path():
    verdicts = []

    @settings(max_examples=300)
    @given(tangles(), cents)
    def compare(graph, threshold):
        amounts = [
            n * CENT for n in range(13) if graph.demand.min_amount <= n * CENT <= graph.demand.max_amount
        ]
        slipping = [amount for amount in amounts if amount > threshold and slips_through(graph, amount)]
        breach = find_breach(graph, threshold)
        verdicts.append(breach is None)
        assert (breach and breach.low) == min(slipping, default=None)
        if breach:
            assert (breach.path[0], breach.path[-1]) == ("start", "pay")
            assert not set(breach.path) & set(graph.of_kind("approval"))
            for amount in (amount for amount in amounts if breach.low <= amount <= breach.high):
                assert all(b in onward(graph, a, amount) for a, b in pairwise(breach.path))

    compare()
    assert min(verdicts.count(True), verdicts.count(False)) >= 30


@pytest.mark.parametrize(("threshold", "smallest"), [("500.00", None), ("499.99", Decimal(500))])
def test_the_threshold_itself_needs_no_approval_but_one_cent_more_does(threshold, smallest):
    breach = find_breach(refund_process(), Decimal(threshold))
    assert (breach and breach.low) == smallest


def test_a_hole_one_cent_wide_in_a_billion_is_found():
    hole = connect("check", "pay", above="777777.76", up_to="777777.77")
    breach = find_breach(build(demand(max_amount=10**9), hole, onto=refund_process()), LIMIT)
    assert breach == (Decimal("777777.77"), Decimal("777777.77"), ["start", "check", "pay"])


def test_a_path_that_no_single_amount_can_take_is_no_breach():
    graph = build(
        add("again", "decision"),
        connect("check", "again", up_to=100),
        connect("again", "pay", above=600),
        connect("again", "size"),
        onto=refund_process(),
    )
    assert find_breach(graph, LIMIT) is None


def test_an_approval_after_the_payment_is_too_late():
    graph = build(
        connect("check", "pay"), disconnect("check", "size"), connect("pay", "size"), onto=refund_process()
    )
    assert find_breach(graph, LIMIT).path == ["start", "check", "pay"]


def test_with_no_step_marked_as_paying_every_end_counts():
    graph = build(add("start", "start"), add("pay", after="start"), add("end", "end", after="pay"))
    assert find_breach(graph, LIMIT).path == ["start", "pay", "end"]
