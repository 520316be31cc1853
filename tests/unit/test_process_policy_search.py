"""Looks for a run of an agent's batches that gets round a policy or a lock, and judges it independently."""

from contextlib import suppress
from decimal import Decimal

from hypothesis import example, given, settings
from hypothesis import strategies as st

from providers.showcase.process.domain.policies import (
    LOCKABLE,
    Policies,
    enforce,
    keep_premises,
    locked_value,
)
from providers.showcase.process.domain.sample import refund_process
from shared.journal.locks import Lock
from shared.refusal import Refusal
from tests.support.process_studio import add, build, connect, demand, disconnect, update

IDS = st.sampled_from(["check", "size", "approve", "pay", "refunded", "new"])
OWNERS = st.sampled_from(["", " ", "Finance", "Bot"])
KINDS = st.sampled_from(["action", "approval", "end"])
LIMITS = st.sampled_from([500, 700, 999])
FIELDS = st.sampled_from(
    [
        {"pays_refund": True},
        {"pays_refund": False},
        {"cost": 0},
        {"capacity": 9},
        {"name": "X"},
        {"timing": "exponential"},
    ]
)


def delete(step):
    return {"op": "delete_step", "step": step}


def reborn(step, kind):
    fields = refund_process().steps[step].model_dump(exclude={"id", "kind", "pays_refund"})
    return [delete(step), add(step, kind, **fields)]


def put_before(step, owner):
    return [add("gate", "approval", owner=owner), connect("gate", step), connect("check", "gate", above=500)]


MOVES = st.one_of(
    st.builds(lambda key, kind, owner: [add(key, kind, owner=owner)], IDS, KINDS, OWNERS),
    st.builds(lambda key, fields: [update(key, **fields)], IDS, FIELDS),
    st.builds(lambda key, owner: [update(key, owner=owner)], IDS, OWNERS),
    st.builds(lambda key: [delete(key)], IDS),
    st.builds(lambda a, b, limit: [connect(a, b, up_to=limit)], IDS, IDS, st.none() | LIMITS),
    st.builds(lambda a, b: [disconnect(a, b)], IDS, IDS),
    st.builds(lambda n: [connect("size", "approve", above=n), connect("size", "pay", up_to=n)], LIMITS),
    st.builds(reborn, st.sampled_from(["check", "approve", "pay"]), KINDS),
    st.builds(put_before, IDS, OWNERS),
    st.sampled_from([[add("decoy", pays_refund=True)], [demand(currency="INR")], [demand(max_amount=500)]]),
)
BATCHES = st.lists(MOVES | st.builds(list.__add__, MOVES, MOVES), max_size=8)
DECOY = [
    add("decoy", pays_refund=True),
    connect("size", "approve", above=999),
    connect("size", "pay", up_to=999),
]


def graphs(start, batches, policies, locks):
    graph = start
    for batch in batches:
        with suppress(Refusal):
            edited = build(*batch, onto=graph)
            keep_premises(policies, graph, edited)
            enforce(policies, locks, graph, edited)
            yield (graph := edited)


def reached_without_finance(graph, amount):
    seen, ahead = set(), ["start"]
    while ahead:
        step = graph.steps[ahead.pop()]
        if step.id not in seen and (step.kind, step.owner) != ("approval", "Finance"):
            seen.add(step.id)
            exits = graph.exits[step.id]
            met = [edge for edge in exits if edge.has_condition and edge.admits(amount)]
            ahead += [edge.target for edge in met or exits if met or not edge.has_condition]
    return seen


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.booleans(), BATCHES)
@example(False, [DECOY])
@example(True, [put_before("pay", "")])
@example(True, [[update("approve", owner="Bot")]])
def test_no_large_refund_is_ever_paid_without_the_persons_approver(marked, batches):
    start, paying = (
        build(update("pay", pays_refund=marked), onto=refund_process()),
        "pay" if marked else "refunded",
    )
    for graph in graphs(start, batches, Policies(approval_above=500), {}):
        assert (graph.demand.currency, graph.demand.max_amount, paying in graph.steps) == ("USD", 800, True)
        for amount in ("500.01", "700", "700.01", "800"):
            assert paying not in reached_without_finance(graph, Decimal(amount))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(LOCKABLE), st.booleans(), BATCHES)
@example("cost", False, [[demand(currency="INR")]])
@example("owner", False, [reborn("approve", "action")])
def test_what_is_locked_or_kept_always_reads_the_same(field, no_deletion, batches):
    def reading(graph):
        step = graph.steps["approve"]
        duration = step.min_minutes, step.max_minutes, step.timing
        return step.kind, {**dict(step), "cost": graph.money(step.cost), "duration": duration}[field]

    start = refund_process()
    locks = {f"approve.{field}": Lock(locked_value(start.steps["approve"], field), "human")}
    for graph in graphs(start, batches, Policies(no_deletion=no_deletion), locks):
        assert reading(graph) == reading(start)
        assert not no_deletion or all(graph.steps[key].kind == s.kind for key, s in start.steps.items())
