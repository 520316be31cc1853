"""The remote MCP endpoint, as two agent frameworks and the protocol's conformance suite find it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from coordinator.dev.launcher.stack import free_port_range
from planpact import Client
from tests.support.members import Member
from tests.support.servers import caddy, program
from tests.support.stack import planpact_up

pytestmark = pytest.mark.remote
HERE = Path(__file__).parent
FRAMEWORKS = ["pydantic-ai-slim[mcp]==2.85.0", "openai-agents==0.30.0"]
# The others call the tools, prompts or resources of the suite's own sample server, or need a session.
SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    """The suite cannot send a token, so a proxy adds one."""
    folder, port = tmp_path_factory.mktemp("proxied"), free_port_range(1)
    with planpact_up(folder / "data", origin=f"http://localhost:{port}") as stack:
        token = stack.terminal.act("issue_token")["token"]
        site = f"""http://:{port} {{
            @anonymous {{
                path /mcp
                header !Authorization
            }}
            request_header @anonymous Authorization "Bearer {token}"
            reverse_proxy 127.0.0.1:{stack.layout.port}
        }}"""
        with caddy(folder, site, port):
            yield stack


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A virtual environment that has the frameworks, and nothing of Planpact's."""
    folder, uv = tmp_path_factory.mktemp("frameworks"), [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", folder / "bin/python", *FRAMEWORKS], check=True)
    return folder / "bin/python"


@pytest.mark.parametrize("framework", ["pydantic_ai", "openai_agents"])
def test_the_documented_agent_brings_a_members_plan_to_approval(proxied, python, framework):
    token = Member(proxied).token
    env = {**os.environ, "PLANPACT_URL": proxied.origin, "PLANPACT_TOKEN": token}
    env["PYTHONPATH"] = str(HERE.parents[1] / "docs" / "examples")
    ran = subprocess.run(
        [python, HERE / "scripted_agents.py", framework], env=env, text=True, capture_output=True
    )
    assert ran.returncode == 0, ran.stderr
    workspace = ran.stdout.strip().rpartition("/")[2]
    assert Client(proxied.origin, token).get(workspace, "/tools")["phase"] == "awaiting_approval"


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_it_passes_the_conformance_scenario(proxied, scenario, tmp_path):
    command = [program("npx"), "--yes", "@modelcontextprotocol/conformance@0.1.16", "server"]
    command += ["--url", f"{proxied.origin}/mcp", "--scenario", scenario]
    ran = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True)
    assert ran.returncode == 0 and ", 0 failed" in ran.stdout, ran.stdout + ran.stderr
