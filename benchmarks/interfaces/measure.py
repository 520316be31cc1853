"""Takes every interface through the same journeys, on a real `planpact up`."""

import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from time import perf_counter

from playwright.sync_api import sync_playwright

from benchmarks.interfaces.browser import Person, WebMcp
from benchmarks.interfaces.journeys import JOURNEYS, LARGE, MEMBER, SMALL, Journey, Setting, Size
from benchmarks.interfaces.programs import Http, Mcp, RemoteMcp, Terminal
from benchmarks.interfaces.steps import Interface, Step, Task
from tests.support.servers import program
from tests.support.stack import Stack, planpact_up

SEEDS = {SMALL: (101, 102, 103), LARGE: (104,)}
Times = dict[str, dict[tuple[str, Size], list[float]]]
"""Milliseconds by feature, then by interface and size."""


@contextmanager
def interfaces(stack: Stack) -> Iterator[dict[str, Interface]]:
    with ExitStack() as closing:
        chromium = closing.enter_context(sync_playwright()).chromium
        flags = ["--enable-features=WebMCP", "--disable-background-networking"]
        page = chromium.launch(executable_path=program("chromium"), args=flags).new_page()
        page.goto(stack.link())
        yield {
            "HTTP": Http(stack),
            "MCP": Mcp(stack, closing),
            "Remote MCP": RemoteMcp(stack, closing),
            "CLI": Terminal(stack),
            "WebMCP": WebMcp(stack, page),
            "Page": Person(stack, page),
        }


def carry_out(step: Step, task: Task) -> float:
    started = perf_counter()
    refusal = task()
    taken = (perf_counter() - started) * 1000
    assert refusal == step.refusal, f"{step.tool or step.command} gave {refusal}, not {step.refusal}"
    return taken


def walk(journey: Journey, interface: Interface, http: Interface) -> Iterator[tuple[str, float]]:
    """What the interface does not offer is done over HTTP, untimed."""
    for feature, step in journey:
        if feature and (task := interface.prepare(step)):
            yield feature, carry_out(step, task)
        elif task := http.prepare(step):
            carry_out(step, task)


def measure() -> Times:
    times: Times = defaultdict(lambda: defaultdict(list))
    with ExitStack() as closing:
        folder = Path(closing.enter_context(tempfile.TemporaryDirectory()))
        stack = closing.enter_context(planpact_up(folder / "data"))
        stack.terminal.act("add_user", {"name": MEMBER})
        ways = closing.enter_context(interfaces(stack))
        for journey in JOURNEYS:  # Untimed, so that no cell pays for a first import or a first template.
            list(walk(journey(Setting(stack, folder, SMALL, 0)), ways["Page"], ways["HTTP"]))
        settings = [Setting(stack, folder, size, seed) for size, seeds in SEEDS.items() for seed in seeds]
        for setting, journey, name in product(settings, JOURNEYS, ways):
            for feature, taken in walk(journey(setting), ways[name], ways["HTTP"]):
                times[feature][name, setting.size].append(taken)
    return times


def table(times: Times) -> str:
    names = list(dict.fromkeys(name for row in times.values() for name, _ in row))

    def cell(row: Mapping[tuple[str, Size], list[float]], name: str) -> str:
        sizes = [row[name, size] for size in (SMALL, LARGE) if (name, size) in row]
        return " / ".join(f"{statistics.median(each):,.0f}" for each in sizes)

    rows = [["Milliseconds, small / large", *names], ["---", *["--:"] * len(names)]]
    rows += [[feature, *(cell(row, name) for name in names)] for feature, row in times.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def run() -> str:
    return table(measure())
