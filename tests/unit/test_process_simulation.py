import math
from decimal import Decimal

import pytest

from providers.showcase.process.domain.graph import Graph
from providers.showcase.process.domain.sample import refund_process
from providers.showcase.process.domain.simulation import simulate
from shared.refusal import Refusal
from tests.support.process_studio import add, build, connect, demand, update
from tests.support.queueing import DAY, erlang_c_wait, jackson_network, unabridged


def one_desk(per_hour, *more, **desk):
    return build(
        add("start", "start"),
        add("desk", after="start", **desk),
        add("end", "end", after="desk"),
        demand(arrivals_per_hour=per_hour),
        *more,
    )


def with_rework(per_hour, again, **desk):
    loop = add("redo"), connect("desk", "redo", probability=again), connect("redo", "desk")
    return one_desk(per_hour, *loop, **desk)


@pytest.mark.parametrize(("per_hour", "servers"), [(3, 1), (8, 2), (21, 5)])
def test_waits_and_utilisation_match_the_m_m_c_formulas(per_hour, servers):
    figures = simulate(one_desk(per_hour, max_minutes=20, timing="exponential", capacity=servers), 20_000, 1)
    (queue,), wait = figures.queues, erlang_c_wait(per_hour / 60, 10, servers)
    assert queue.wait_minutes == pytest.approx(wait, rel=0.12)
    assert figures.mean_minutes == pytest.approx(wait + 10, rel=0.05)
    assert queue.utilisation == pytest.approx(per_hour / 6 / servers, rel=0.03)


def test_percentiles_match_the_m_m_1_distribution():
    figures = simulate(one_desk(3, max_minutes=20, timing="exponential", capacity=1), 20_000, 2)
    assert figures.p50_minutes == pytest.approx(20 * math.log(2), rel=0.05)
    assert figures.p95_minutes == pytest.approx(20 * math.log(20), rel=0.08)


@pytest.mark.parametrize(("per_hour", "load", "excess"), [(6, 1, 0), (6.06, 1.01, 0.06), (12, 2, 6)])
def test_overload_shows_as_overload_even_in_a_short_run(per_hour, load, excess):
    figures = simulate(one_desk(per_hour, min_minutes=10, capacity=1), 100, 1)
    (queue,) = figures.queues
    assert (queue.overloaded, queue.load, queue.excess_per_hour) == (True, load, excess)
    assert (figures.p50_minutes, figures.p95_minutes, queue.wait_minutes) == (None, None, None)


def test_rework_counts_towards_load_and_cost():
    figures = simulate(with_rework(4, 0.5, min_minutes=10, capacity=1, cost=3), 5000, 1)
    assert (figures.queues[0].load, figures.queues[0].suggested_capacity) == (1.333, 2)
    assert figures.cost_per_case == pytest.approx(Decimal(6), rel=Decimal("0.05"))


def test_bottlenecks_are_ranked_and_move_when_capacity_is_added():
    before = simulate(refund_process(), 2000, 1)
    after = simulate(build(update("approve", capacity=3), onto=refund_process()), 2000, 1)
    assert (before.queues[0].step, after.queues[-1].step) == ("approve", "approve")
    assert after.p95_minutes < before.p95_minutes / 2
    assert after.cost_per_case == before.cost_per_case  # Both met the same cases.


def test_figures_depend_on_the_seed_and_not_on_the_order_of_building():
    graph = refund_process()
    backwards = Graph(dict(reversed(graph.steps.items())), dict(reversed(graph.edges.items())), graph.demand)
    assert simulate(graph, 300, 7) == simulate(backwards, 300, 7)
    assert simulate(graph, 300, 7).p95_minutes != simulate(graph, 300, 8).p95_minutes


@pytest.mark.parametrize(("again", "fix"), [(0.9999, "leaving the loop"), (0.99, "at most 2,4")])
def test_a_run_that_would_be_too_long_is_refused_before_it_starts(again, fix):
    with pytest.raises(Refusal) as refused:
        simulate(with_rework(1, again), 5000, 1)
    assert refused.value.code == "too_large"
    assert fix in refused.value.fix


def after_a_wait(per_hour, days, **last):
    return build(
        add("start", "start"),
        add("first", after="start", max_minutes=600 / per_hour, timing="exponential", capacity=7),
        add("wait", after="first", min_minutes=days[0] * DAY, max_minutes=days[1] * DAY),
        add("last", after="wait", timing="exponential", **last),
        add("end", "end", after="last"),
        demand(arrivals_per_hour=per_hour),
    )


@pytest.mark.parametrize(
    ("per_hour", "days", "minutes", "servers", "busy"),
    [(60, (2, 7), 5.5, 6, 0.917), (600, (2, 7), 10, 110, 0.909), (600, (300, 300), 10, 110, 0.909)],
)
def test_a_step_after_a_long_wait_is_as_busy_as_theory_says(per_hour, days, minutes, servers, busy):
    figures = simulate(after_a_wait(per_hour, days, max_minutes=2 * minutes, capacity=servers), 5000, 1)
    worst, wait = figures.queues[0], erlang_c_wait(per_hour / 60, minutes, servers)
    assert (worst.step, worst.utilisation, figures.settled) == ("last", busy, True)
    assert abs(worst.wait_minutes - wait) <= worst.wait_margin < max(wait / 3, 0.25)
    assert figures.p50_minutes == pytest.approx(sum(days) / 2 * DAY, rel=0.01)


def test_the_margins_cover_theory_on_random_networks():
    errors = []
    for seed in range(30):
        graph, waits, mean = jackson_network(seed)
        figures = simulate(graph, 1000, seed)
        if figures.settled:
            errors += [abs(q.wait_minutes - waits[q.step]) / (q.wait_margin + 0.01) for q in figures.queues]
            errors.append(abs(figures.mean_minutes - mean) / figures.mean_margin)
    assert len(errors) > 80
    assert sum(error <= 1 for error in errors) / len(errors) >= 0.88
    assert sum(error <= 0.25 for error in errors) / len(errors) < 0.65  # Nor are they needlessly wide.


@pytest.mark.parametrize("away", [(DAY, DAY), (DAY / 2, 2 * DAY)])
def test_skipping_long_waits_agrees_with_simpy_where_there_is_no_formula(away):
    graph = build(
        add("start", "start"),
        add("first", after="start", min_minutes=4, capacity=1),
        add("wait", after="first", min_minutes=away[0], max_minutes=away[1]),
        add("last", after="wait", min_minutes=3, max_minutes=5, capacity=1),
        add("end", "end", after="last"),
        connect("last", "first", probability=0.2),
        demand(arrivals_per_hour=8),
    )
    waits = {queue.step: queue.wait_minutes for queue in simulate(graph, 20_000, 1).queues}
    assert waits == pytest.approx(unabridged(graph, warm_up=10 * DAY, until=70 * DAY), rel=0.1, abs=0.08)


def test_a_queue_too_slow_for_the_longest_run_is_said_to_be_unsettled():
    graph = one_desk(5.99, min_minutes=10, capacity=1)
    figures = simulate(graph, 100, 1)
    assert (figures.settled, figures.p95_margin, figures.queues[0].wait_margin) == (False, None, None)
    assert figures.headline(graph).startswith("No steady state was reached")
