"""Each feature and each interface, at the usual size and at ten times that."""

import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.report import Row
from benchmarks.rig import milliseconds, open_workspace, served
from tests.support.mcp_client import mcp_client
from tests.support.servers import program
from tests.support.stack import PLANPACT, Stack, planpact_up

USUAL, TENFOLD, OFFERS, REPEATS = 4, 40, 20, 5
RULES = [{"id": "apart", "kind": "no_overlap"}, {"id": "days", "kind": "daily_window", "not_before": "10:00"}]


def _journey(stack: Stack, needs: int, page: Page) -> dict[str, float]:
    times, opened = {}, []

    def timed(work: str, task: Callable[[], object]) -> None:
        times[work] = milliseconds(task)

    timed("Open a workspace (HTTP)", lambda: opened.append(open_workspace(stack, needs, RULES)))
    (workspace,) = opened
    timed("Search one need (HTTP)", lambda: workspace.ok("list_offers", need="need-0"))
    timed("Plan (HTTP)", lambda: workspace.ok("create_proposal"))
    timed("Simulate (HTTP)", lambda: workspace.ok("simulate_proposal"))
    timed("Hold and approve (HTTP)", lambda: workspace.approve("A"))
    timed("Commit (HTTP)", lambda: workspace.ok("commit_proposal"))
    receipt = stack.data / "receipt.json"
    timed(
        "Receipt (HTTP)", lambda: receipt.write_bytes(stack.terminal.download(workspace.id, "/receipt.json"))
    )
    timed("Verify (CLI)", lambda: stack.cli("verify", receipt, check=True))
    timed("Read (HTTP)", lambda: workspace.ok("get_workspace"))
    timed("Read (CLI)", lambda: stack.cli("call", workspace.id, "get_workspace", check=True))
    with mcp_client([*PLANPACT, "mcp", "--workspace", workspace.id], stack.env) as agent:
        agent.call("get_workspace")
        timed("Read (MCP)", lambda: agent.call("get_workspace"))

    workspace = open_workspace(stack, needs, RULES)
    timed("Load the page, with four provider frames", lambda: page.goto(workspace.page))
    page.wait_for_function("() => document.documentElement.dataset.relay?.split(' ').length === 4")
    for work, tool in [("Read", "get_workspace"), ("Plan", "create_proposal")]:
        timed(f"{work} (WebMCP)", lambda tool=tool: page.webmcp.call_tool(tool, {}))
    workspace.approve("A")
    time.sleep(1)
    timed("Commit (WebMCP, calls through the page)", lambda: page.webmcp.call_tool("commit_proposal", {}))
    assert workspace.phase == "committed"
    second = page.context.new_page()
    second.goto(workspace.page)

    def follow() -> None:
        workspace.ok("add_rule", rule={"id": "news", "kind": "budget", "max": "987654"})
        for tab in (page, second):
            tab.wait_for_function("() => document.body.textContent.includes('987,654')", polling=10)

    timed("Two tabs show a change", follow)
    second.close()
    page.goto("about:blank")
    return times


def _at_size(needs: int) -> dict[str, float]:
    times = defaultdict(list)
    with served(items=needs // 4, offers=OFFERS) as (stack, _), sync_playwright() as playwright:
        flags = ["--enable-features=WebMCP", "--disable-background-networking"]
        page = (
            playwright.chromium.launch(executable_path=program("chromium"), args=flags)
            .new_context()
            .new_page()
        )
        page.goto(stack.link())
        for _ in range(REPEATS):
            for work, taken in _journey(stack, needs, page).items():
                times[work].append(taken)
    return {work: statistics.median(each) for work, each in times.items()}


def _start_up() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        before, started = set(psutil.Process().children(recursive=True)), time.perf_counter()
        with planpact_up(Path(folder)) as stack:
            yield Row(
                "`planpact up` is ready, on an empty folder", time.perf_counter() - started, 3, "s", at_most=1
            )
            stack.open().carry_out()
            processes = set(psutil.Process().children(recursive=True)) - before
            resident = sum(process.memory_info().rss for process in processes) / 2**20
            yield Row("`planpact up` after a commit, all processes", resident, 500, "MB", at_most=1)


def run() -> Iterator[Row]:
    yield from _start_up()
    usual, tenfold = _at_size(USUAL), _at_size(TENFOLD)
    for work in usual:
        yield Row(f"{work}, {TENFOLD} needs", tenfold[work], usual[work], note=f"{USUAL} needs")
