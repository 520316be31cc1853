import os

import pytest

from tests.support.mcp_client import mcp_client
from tests.support.stack import PLANPACT, Workspace
from tests.support.stories import play_story

COMMAND = [*PLANPACT, "mcp"]


@pytest.mark.parametrize(("story", "mode"), [("move", "legacy"), ("launch-recovery", "auto")])
def test_a_story_runs_through_an_sdk_client(stack, story, mode):
    with mcp_client(COMMAND, stack.env, mode) as agent:
        assert "get_workspace" not in agent.tools()
        opened = agent.call("open_workspace", {"scenario": story}).structured_content["data"]
        workspace = Workspace(stack, opened["workspace_id"])
        assert opened["page"] == workspace.page

        def call(tool, arguments):
            assert tool in agent.tools()
            return agent.call(tool, arguments).structured_content

        play_story(story, workspace, call)


def test_the_persons_approval_is_announced_to_an_older_client(stack, move):
    move.ok("create_proposal")
    fingerprint = move.ok("request_approval")["fingerprint"]
    with mcp_client([*COMMAND, "--workspace", move.id], stack.env) as agent:
        assert "commit_proposal" not in agent.tools()
        move.act("approve", fingerprint=fingerprint)
        assert agent.changed.wait(10)
        assert "commit_proposal" in agent.tools()


def test_changes_are_announced_to_a_subscribed_client(stack, move):
    with mcp_client([*COMMAND, "--workspace", move.id], stack.env, "auto") as agent:
        assert "request_approval" not in agent.tools()
        with agent.portal.wrap_async_context_manager(agent.client.listen(tools_list_changed=True)) as events:
            move.ok("create_proposal")
            assert type(agent.portal.call(events.__anext__)).__name__ == "ToolsListChanged"
        assert "request_approval" in agent.tools()


def test_a_client_that_never_refreshes_needs_only_a_url_and_a_token(stack, tmp_path):
    access = stack.cli_json("token")
    env = {
        **os.environ,
        "PLANPACT_DATA": str(tmp_path),
        "PLANPACT_URL": access["url"],
        "PLANPACT_TOKEN": access["token"],
    }
    with mcp_client(COMMAND, env) as agent:
        assert "call_tool" in agent.tools()

        def call(tool, arguments):
            return agent.call("call_tool", {"name": tool, "arguments": arguments}).structured_content

        workspace = Workspace(stack, call("open_workspace", {"scenario": "move"})["data"]["workspace_id"])
        described = agent.call("describe_tools", {"name": "list_offers"}).structured_content["data"]
        assert "internet" in described["inputSchema"]["properties"]["need"]["enum"]
        assert call("approve", {"fingerprint": "x"})["error"]["code"] == "human_only"
        play_story("move", workspace, call)


def test_it_starts_before_the_coordinator_and_says_what_to_do(tmp_path):
    with mcp_client(COMMAND, {**os.environ, "PLANPACT_DATA": str(tmp_path)}) as agent:
        result = agent.call("call_tool", {"name": "list_scenarios"})
        assert result.is_error
        assert "planpact up" in result.structured_content["error"]["fix"]
