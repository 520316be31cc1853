"""Whether a tool call stays as quick, and the server as small, when there is more of everything."""

import itertools
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.report import Row
from benchmarks.rig import medians, open_workspace, served
from coordinator.ui.server_file import ServerFile
from tests.support.stack import Stack, Workspace, planpact_up

CALLS = 200
TARGET = 1.5
PLANPACT = Path(sys.executable).with_name("planpact")


def _read_and_write(workspace: Workspace) -> Callable[[], None]:
    budgets = itertools.cycle(["900000", "800000"])

    def calls() -> None:
        workspace.ok("get_workspace")
        workspace.ok("add_rule", rule={"id": "mine", "kind": "budget", "max": next(budgets)})

    return calls


def _with_history(stack: Stack, entries: int) -> Workspace:
    workspace = open_workspace(stack, 4)
    workspace.carry_out()
    while workspace.call("get_workspace")["version"] < entries:
        workspace.carry_out("propose_undo")
        workspace.carry_out()
    return workspace


def _finish_plans(stack: Stack, count: int) -> None:
    with ThreadPoolExecutor(4) as clients:
        assert set(clients.map(lambda _: open_workspace(stack, 4).carry_out(), range(count))) == {"committed"}


def _start_up() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        before, started = set(psutil.Process().children(recursive=True)), time.perf_counter()
        with planpact_up(Path(folder)) as stack:
            ready = time.perf_counter() - started
            yield Row("`planpact up` is ready, on an empty folder", ready, 3, "s", at_most=1)
            workspace = stack.open()
            workspace.carry_out()
            processes = set(psutil.Process().children(recursive=True)) - before
            resident = sum(process.memory_info().rss for process in processes) / 2**20
            yield Row("`planpact up` after a commit, all processes", resident, 500, "MB", at_most=1)
            receipt = Path(folder) / "receipt.json"
            receipt.write_bytes(stack.terminal.download(workspace.id, "/receipt.json"))
            for words, libraries in (
                (["--help"], "import click"),
                (["verify", str(receipt)], "import click, joserfc.jws; from pydantic import BaseModel"),
                (["call", workspace.id, "get_workspace"], "import click, pycurl"),
            ):
                commands = [str(PLANPACT), *words], [sys.executable, "-c", libraries]
                ours, bare = medians(20, *(_process(command, stack) for command in commands))
                target = TARGET if words[0] == "call" else None
                yield Row(
                    f"`planpact {words[0]}`, whole process", ours, bare, at_most=target, note=f"`{libraries}`"
                )


def run() -> Iterator[Row]:
    yield from _start_up()
    with served() as (stack, _), served() as (busy, _):
        long, short = medians(
            50, *(_read_and_write(_with_history(stack, entries)) for entries in (3000, 300))
        )
        yield Row(
            "A read and a write, journal of 3,000 entries", long, short, at_most=TARGET, note="300 entries"
        )

        _finish_plans(stack, 98)
        _finish_plans(busy, 1000)
        many, few = medians(CALLS, *(_read_and_write(_with_history(each, 0)) for each in (busy, stack)))
        yield Row("A read and a write, 1,000 workspaces", many, few, at_most=TARGET, note="100 workspaces")

        calls = _read_and_write(_with_history(busy, 0))
        with ExitStack() as pages:
            for row in busy.terminal.act("list_workspaces", {"limit": 100, "offset": 1})["workspaces"]:
                pages.enter_context(_idle_page(busy, row["id"]))
            time.sleep(1)
            (watched,) = medians(CALLS * 3, calls)
        time.sleep(21)  # Until the server has let go of the last long poll.
        (unwatched,) = medians(CALLS * 3, calls)
        yield Row("A read and a write, 100 idle pages", watched, unwatched, at_most=TARGET, note="no page")


def _process(command: list[str], stack: Stack) -> Callable[[], object]:
    return lambda: subprocess.run(command, env=stack.env, check=True, stdout=subprocess.DEVNULL)


def _idle_page(stack: Stack, workspace: str) -> socket.socket:
    """The long poll that an open page keeps waiting on the server."""
    version = stack.agent.get(workspace, "/live")["version"]
    page = socket.create_connection(("127.0.0.1", stack.layout.port))
    token = ServerFile.read(stack.data).agent_token
    request = f"GET /w/{workspace}/live?wait=1&version={version} HTTP/1.1\r\nHost: localhost\r\n"
    page.sendall(f"{request}Authorization: Bearer {token}\r\n\r\n".encode())
    return page


def memory() -> Iterator[Row]:
    with served() as (stack, pid):
        (worker,) = psutil.Process(pid).children()
        megabytes = []
        for count in (1000, 9000):
            _finish_plans(stack, count)
            megabytes.append(worker.memory_info().rss / 2**20)
        note = "after 1,000"
        yield Row(
            "Coordinator's memory after 10,000 plans", *reversed(megabytes), unit="MB", at_most=1.1, note=note
        )
