from itertools import combinations
from random import Random

import pytest

from providers.showcase.process.domain.graph import MAX_EDGES, MAX_STEPS
from providers.showcase.process.domain.layout import is_laid_out, laid_out
from providers.showcase.process.domain.sample import refund_process
from providers.showcase.process.domain.validation import problems
from providers.showcase.process.web.drawing import draw
from tests.support.process_studio import add, build, connect, disconnect

TRAP = [add("a"), add("b", after="a"), connect("b", "a"), connect("check", "a", above=700)]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([disconnect("pay", "refunded")], "Pay the refund leads nowhere."),
        ([connect("size", "pay", up_to="500.01")], "some amounts meet the conditions for both"),
        ([connect("size", "pay", up_to="499.99")], "A case of $500 meets no condition out of How much?"),
        ([connect("approve", "pay", probability=0.5)], "add up to 65%"),
        ([connect("approve", "check")], "leaves nothing for the edge without one"),
        ([connect("check", "pay")], "2 ways out and nothing to choose between them"),
        ([add("spare", "end")], "No case reaches Spare."),
        ([add("rich", "end"), connect("check", "rich", above=800)], "No case reaches Rich."),
        (TRAP, "A case of $700.01 loops for ever around B."),
    ],
)
def test_each_fault_is_reported_once(edits, message):
    (problem,) = problems(build(*edits, onto=refund_process()))
    assert message in problem.message


@pytest.mark.parametrize(
    "graph",
    [
        build(),
        build(add("one"), add("two")),
        build(disconnect("pay", "refunded"), onto=refund_process()),
        build(connect("check", "pay"), connect("check", "declined"), onto=refund_process()),
        build(connect("approve", "check", probability=0.7), onto=refund_process()),
    ],
)
def test_following_the_suggested_fixes_makes_the_process_valid(graph):
    assert problems(graph)
    for _ in range(6):
        if found := problems(graph):
            graph = build(*found[0].operations, onto=graph)
    assert problems(graph) == []


@pytest.mark.parametrize("seed", range(3))
def test_the_largest_tangle_is_laid_out_with_no_step_on_another(seed):
    keys, random = [f"s{n}" for n in range(MAX_STEPS)], Random(seed)
    graph = laid_out(build(*map(add, keys), *(connect(*random.sample(keys, 2)) for _ in range(MAX_EDGES))))
    assert is_laid_out(graph)
    for one, other in combinations(draw(graph.steps.values(), graph.edges.values()).boxes.values(), 2):
        assert one.y != other.y or abs(one.x - other.x) > one.half_width + other.half_width
