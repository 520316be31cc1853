import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from providers.showcase.process.domain.batch import MAX_OPERATIONS
from providers.showcase.process.domain.graph import MAX_EDGES, MAX_STEPS
from providers.showcase.process.tools import TOOLS, home
from shared.tools.paging import OUTPUT_BUDGET, size
from tests.support.budgets import assert_within_budgets
from tests.support.process_studio import Session, add, connect, demand, disconnect, update


@pytest.fixture
def studio(tmp_path):
    return Session(tmp_path)


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (connect("check", "ghost"), "no step 'ghost'"),
        (connect("check", "check"), "cannot lead to itself"),
        (connect("check", "start"), "Nothing can lead to the start"),
        (connect("refunded", "check"), "Nothing can follow an end"),
        (connect("check", "pay", above=5, probability=0.5), "not both"),
        (connect("check", "pay", above=5, up_to=5), "no amount is above"),
        (connect("check", "pay", above=0.001), "2 decimal places"),
        (add("again", "start"), "one start step"),
        (add("check"), "already has the id"),
        (add("blank", name="  "), "name"),
        (update("check", min_minutes=99), "is above max_minutes"),
        (update("check", capacity=-1), "capacity"),
        (update("check", kind="approval"), "unknown field"),
        (update("approve", pays_refund=True), "only an action or an end"),
        (demand(min_amount=900), "is above max_amount"),
    ],
)
def test_one_invalid_edit_refuses_the_whole_batch(studio, operation, cause):
    error = studio.refusal(studio.agent, "edit_batch", operations=[update("pay", cost=1), operation])
    assert "operations.1" in error["message"]
    assert cause in error["message"]


def test_a_graph_that_cannot_run_is_refused_on_request_and_never_simulated(studio):
    cut = [disconnect("pay", "refunded")]
    assert studio.refusal(studio.agent, "edit_batch", operations=cut, require_valid=True)["step"] == "pay"
    assert studio.agent("edit_batch", operations=cut)["data"]["problems"] == 1
    assert studio.refusal(studio.agent, "simulate_process")["code"] == "invalid_graph"
    (problem,) = studio.agent("validate_process")["data"]["problems"]
    studio.agent("edit_batch", operations=problem["operations"])
    assert studio.agent("validate_process")["data"]["valid"]


def test_limits_refuse_with_nothing_changed_and_the_largest_graph_pages_out(tmp_path):
    studio, keys = Session(tmp_path, "blank"), [f"s{n}" for n in range(MAX_STEPS)]
    too_many = [demand()] * (MAX_OPERATIONS + 1)
    assert "at most 100" in studio.refusal(studio.agent, "edit_batch", operations=too_many)["message"]
    assert studio.agent("edit_batch", operations=[add(key, name="n" * 60) for key in keys])["ok"]
    assert studio.refusal(studio.agent, "edit_batch", operations=[add("extra")])["code"] == "too_large"
    for hop in (1, 2):
        edges = [connect(key, keys[n - hop]) for n, key in enumerate(keys)]
        assert studio.agent("edit_batch", operations=edges)["ok"]
    assert studio.refusal(studio.agent, "connect_steps", source="s0", target="s9")["code"] == "too_large"
    assert "20000" in studio.refusal(studio.agent, "simulate_process", cases=20_001)["message"]

    lines, offset = [], 0
    while offset is not None:
        envelope = studio.agent("get_process", offset=offset)
        assert size(envelope) <= OUTPUT_BUDGET
        lines, offset = lines + envelope["data"]["graph"], envelope["data"]["next_offset"]
    assert len(set(lines)) == MAX_STEPS + MAX_EDGES
    assert studio.page().count('class="edge ') == MAX_EDGES


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("add_step", {"id": "note", "kind": "action", "name": "Note", "after": "check"}),
        ("update_step", {"step": "check", "cost": 19.99, "capacity": 0}),
        ("delete_step", {"step": "declined"}),
        ("connect_steps", {"source": "check", "target": "pay", "up_to": 20}),
        ("disconnect_steps", {"source": "size", "target": "pay"}),
        ("set_demand", {"arrivals_per_hour": 3}),
        ("simulate_process", {"cases": 100}),
        ("fork_process", {"name": "trial"}),
        ("lock_field", {"step": "check", "field": "cost"}),
    ],
)
def test_a_repeat_is_harmless(studio, tool, arguments):
    answers = [studio.agent(tool, **arguments) for _ in range(2)]
    assert [(answer["ok"], answer["version"]) for answer in answers] == [(True, 2)] * 2


def test_null_leaves_a_field_as_it_is(studio):
    assert studio.agent("update_step", step="check", capacity=None, owner=None)["data"]["changed"] is False


def test_changes_name_who_made_them_and_a_stale_write_is_refused(studio):
    studio.person("update_step", step="check", capacity=4)
    stale = studio.refusal(studio.agent, "update_step", step="check", capacity=9, expected_version=1)
    assert stale["code"] == "stale_version"
    (change,) = studio.agent("get_changes_since", version=1)["data"]["changes"]
    assert change["actor"] == "human"
    assert (change["before"], change["after"]) == ({"check": {"capacity": 3}}, {"check": {"capacity": 4}})


def test_edits_made_at_once_all_land(studio):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: studio.agent("add_step", id=f"n{n}", kind="end", name="N"), range(12)))
    assert "19 steps" in studio.agent("get_process")["summary"]


def test_the_person_undoes_a_batch_as_one_edit_even_after_a_restart(studio, tmp_path):
    studio.agent("edit_batch", operations=[update("check", capacity=9), update("pay", capacity=9)])
    studio = Session(tmp_path)
    for direction, capacities in (("undo", [3, 1]), ("redo", [9, 9])):
        studio.person("step_history", direction=direction)
        assert [studio.step(key)["capacity"] for key in ("check", "pay")] == capacities


def test_an_agents_edit_leaves_a_hand_made_arrangement_until_it_asks_for_a_layout(studio):
    studio.person("update_step", step="check", x=-400)
    studio.agent("add_step", id="note", kind="end", name="Note", after="size")
    assert studio.step("check")["x"] == -400
    studio.agent("lay_out")
    assert studio.step("check")["x"] == 0


def test_bottleneck_tools_exist_only_while_the_figures_are_of_this_graph(studio):
    assert "list_bottlenecks" not in studio.tools()
    assert studio.refusal(studio.agent, "list_bottlenecks")["code"] == "not_simulated"
    studio.agent("simulate_process", cases=500)
    studio.person("update_step", step="check", x=300)
    assert studio.agent("list_bottlenecks")["data"]["bottlenecks"][0]["step"] == "approve"
    studio.person("lock_field", step="approve", field="capacity")
    assert studio.agent("explain_bottleneck", step="approve")["data"]["options"] == [
        {"remedy": "raise capacity from 1 to 2", "locked": True},
        {"remedy": "cut the mean duration from 12 to 10.6 min", "locked": False},
    ]
    studio.person("update_step", step="check", capacity=4)
    assert not {"list_bottlenecks", "explain_bottleneck"} & set(studio.tools())


def test_names_stay_text_on_the_page(studio):
    markup = "<img src=x>'\"{{7*7}}"
    studio.agent(
        "edit_batch",
        operations=[update("check", name=markup, owner=markup), connect("check", "pay", label=markup)],
    )
    for page in (studio.page("step=check"), studio.page("edge=check>pay")):
        assert "<img" not in page
        assert "&lt;img src=x&gt;&#39;&#34;{{7*7}}" in page


def test_tool_declarations_keep_to_the_budgets():
    for tool in [*TOOLS, *home.tools]:
        assert_within_budgets(tool.declaration())


def test_the_manual_names_every_tool_and_its_example_runs(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/process-studio.md").read_text(encoding="utf-8")
    assert [t.name for t in [*TOOLS, *home.tools] if not t.human_only and f"`{t.name}`" not in manual] == []
    studio = Session(tmp_path, "blank")
    assert studio.agent("edit_batch", **json.loads(manual.split("```json")[1].split("```")[0]))["ok"]
    assert studio.agent("simulate_process", cases=100)["data"]["bottleneck"]["step"] == "approve"
