import os

import jsonschema
import pytest

from coordinator.ui.tools import WORKSPACE_TOOLS, home
from tests.support.mcp_client import mcp_client
from tests.support.stack import PLANPACT, Workspace
from tests.support.stories import play_story

COMMAND = [*PLANPACT, "mcp"]


@pytest.fixture(scope="module")
def agent(stack):
    with mcp_client(COMMAND, stack.env) as client:
        yield client


def play(story, stack, agent):
    declared = agent.declarations()
    opened = agent.call("open_workspace", {"scenario": story}).structured_content["data"]
    workspace = Workspace(stack, opened["workspace_id"])
    assert opened["page"] == workspace.page

    def call(tool, arguments):
        arguments = {**arguments, "workspace_id": workspace.id}
        jsonschema.validate(arguments, declared[tool].input_schema)
        envelope = agent.call(tool, arguments).structured_content
        jsonschema.validate(envelope, {**declared[tool].output_schema, "additionalProperties": False})
        return envelope

    play_story(story, workspace, call)
    assert agent.declarations() == declared


def test_a_story_runs_on_the_list_that_was_read_first(stack, agent):
    play("move", stack, agent)


def test_a_client_of_the_newest_protocol_needs_only_a_url_and_a_token(stack, tmp_path):
    access = stack.cli_json("token")
    env = {"PLANPACT_DATA": str(tmp_path), "PLANPACT_URL": access["url"], "PLANPACT_TOKEN": access["token"]}
    with mcp_client(COMMAND, {**os.environ, **env}, "auto") as agent:
        play("launch-recovery", stack, agent)


def test_the_list_holds_every_tool_of_the_agent_and_none_of_the_persons(agent, move):
    declared = agent.declarations()
    assert declared.keys() == {tool.name for tool in [*home.tools, *WORKSPACE_TOOLS] if not tool.human_only}
    assert [name for name, tool in declared.items() if not tool.annotations.idempotent_hint] == [
        "open_workspace"
    ]
    refusal = agent.call("approve", {"workspace_id": move.id, "fingerprint": "x"}).structured_content
    assert refusal["error"]["code"] == "human_only"
    early = agent.call("commit_proposal", {"workspace_id": move.id}).structured_content
    assert early["error"]["code"] == "approval_required"
    jsonschema.validate(early, declared["commit_proposal"].output_schema)


def test_two_chats_on_one_server_each_act_on_their_own_workspace(stack, agent):
    def opened(story):
        data = agent.call("open_workspace", {"scenario": story}).structured_content["data"]
        agent.call("create_proposal", {"workspace_id": data["workspace_id"]})
        return Workspace(stack, data["workspace_id"])

    move, trip = opened("move"), opened("trip")
    unnamed = agent.call("request_approval", {"proposal_id": "A"})
    assert unnamed.is_error
    assert unnamed.structured_content["summary"].startswith("workspace_id:")
    assert not agent.call("request_approval", {"workspace_id": move.id, "proposal_id": "A"}).is_error
    assert [row["status"] for row in move.ledger("movers")] == ["held"]
    assert trip.ledger("flights") == []


def test_a_default_workspace_serves_the_calls_that_name_none(stack, move):
    with mcp_client([*COMMAND, "--workspace", move.id], stack.env) as agent:
        assert "required" not in agent.declarations()["get_workspace"].input_schema
        trip = agent.call("open_workspace", {"scenario": "trip"}).structured_content["data"]["workspace_id"]
        for named, meant in [({}, move.id), ({"workspace_id": ""}, move.id), ({"workspace_id": trip}, trip)]:
            envelope = agent.call("get_workspace", named).structured_content
            assert envelope["data"] == Workspace(stack, meant).ok("get_workspace")


def test_before_the_coordinator_starts_it_lists_the_same_tools_and_says_what_to_do(agent, tmp_path):
    with mcp_client(COMMAND, {**os.environ, "PLANPACT_DATA": str(tmp_path)}) as early:
        assert early.declarations() == agent.declarations()
        result = early.call("list_scenarios")
        assert result.is_error
        assert "planpact up" in result.structured_content["error"]["fix"]


def test_the_command_line_reaches_the_home_tools(stack):
    assert "open_workspace" in [tool["name"] for tool in stack.cli_json("tools")["tools"]]
    opened = stack.cli_json("call", "open_workspace", '{"scenario": "move"}')["data"]
    assert Workspace(stack, opened["workspace_id"]).call("get_workspace")["ok"]
    assert "workspace's id" in stack.cli("call", "get_workspace").stdout
