"""The interfaces that need no browser."""

import json
import subprocess
from contextlib import ExitStack

from benchmarks.interfaces.steps import Step, Task, refusal_in
from tests.support.mcp_client import McpClient, mcp_client, remote_mcp_client
from tests.support.stack import PLANPACT, Stack


class Http:
    """As `planpact.Client` speaks it."""

    def __init__(self, stack: Stack) -> None:
        self._stack = stack

    def prepare(self, step: Step) -> Task | None:
        if not step.tool:
            return None
        if step.by_person:
            return lambda: refusal_in(self._stack.script.try_act(step.tool, step.arguments, step.workspace))
        agent = self._stack.agent.at(step.site)
        return lambda: refusal_in(agent.call(step.workspace, step.tool, step.arguments))


class Mcp:
    """The official SDK's client, on `planpact mcp`."""

    def __init__(self, stack: Stack, closing: ExitStack) -> None:
        self._stack, self._closing = stack, closing
        self._clients: dict[str | None, McpClient] = {}

    def _connect(self, site: str | None) -> McpClient | None:
        command = [*PLANPACT, "mcp", *(["--site", site] if site else [])]
        return self._closing.enter_context(mcp_client(command, self._stack.env))

    def prepare(self, step: Step) -> Task | None:
        if not step.tool or step.by_person:
            return None
        if step.site not in self._clients and (connected := self._connect(step.site)):
            connected.tools()
            self._clients[step.site] = connected
        if not (client := self._clients.get(step.site)):
            return None
        arguments = step.arguments | ({"workspace_id": step.workspace} if step.workspace else {})
        return lambda: refusal_in(client.call(step.tool, arguments).structured_content)


class RemoteMcp(Mcp):
    def _connect(self, site: str | None) -> McpClient | None:
        if site:
            return None
        token = self._stack.terminal.act("issue_token")["token"]
        return self._closing.enter_context(remote_mcp_client(f"{self._stack.origin}/mcp", token))


class Terminal:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack

    def prepare(self, step: Step) -> Task | None:
        if step.command:
            return lambda: self._run(*step.command)
        if not step.tool:
            return None
        words = [*([step.workspace] if step.workspace else []), step.tool, json.dumps(step.arguments)]
        site = ["--site", step.site] if step.site else []
        return lambda: self._run("act" if step.by_person else "call", *words, *site)

    def _run(self, *words: object) -> str | None:
        done: subprocess.CompletedProcess[str] = self._stack.cli(*words, "--json")
        return refusal_in(json.loads(done.stdout)) or "failed" if done.returncode else None
