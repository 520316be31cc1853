"""Both stories as an agent behind chrome-devtools-mcp sees them: the page's WebMCP tools and nothing else."""

import json
import os
import re

import pytest

from tests.support.mcp_client import mcp_client
from tests.support.servers import program
from tests.support.stack import eventually
from tests.support.stories import play_story

pytestmark = pytest.mark.devtools


@pytest.fixture
def devtools():
    flags = ["--enable-features=WebMCP", "--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [program("npx"), "--yes", "chrome-devtools-mcp@1.13.0", "--headless", "--isolated"]
    command += [f"--executable-path={program('chromium')}", "--categoryExperimentalWebmcp"]
    command += ["--no-usage-statistics", "--no-performance-crux", *(f"--chrome-arg={flag}" for flag in flags)]
    with mcp_client(command, {**os.environ, "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1"}) as client:
        yield lambda tool, **arguments: client.call(tool, {"pageId": 1, **arguments}).content[0].text


@pytest.mark.parametrize("story", ["move", "launch-recovery"])
def test_a_story_runs_through_chrome_devtools_mcp(stack, devtools, story):
    workspace = stack.open(story)
    # Signing in navigates by itself, so it has to be over before the workspace is opened.
    devtools("navigate_page", url=stack.link())
    eventually(lambda: 'name="open_workspace"' in devtools("list_webmcp_tools"), 60)
    devtools("navigate_page", url=workspace.page)

    def call(tool, arguments):
        eventually(lambda: f'name="{tool}"' in devtools("list_webmcp_tools"), 60)
        text = devtools("execute_webmcp_tool", toolName=tool, input=json.dumps(arguments))
        reply = json.loads(re.search(r"\{.*\}", text, re.DOTALL)[0])
        assert reply["status"] == "Completed", reply
        return reply["output"]

    play_story(story, workspace, call)
