"""Whether a provider that hangs, or bookings that only stand, cost anybody else anything."""

import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import psutil

from benchmarks.audit import Audit
from benchmarks.report import Row
from benchmarks.rig import SHOPS, approved_workspace, milliseconds, open_workspace, scenario, served
from coordinator.app.wiring import Coordinator, build
from coordinator.domain import approving
from coordinator.domain.workspace import Workspace
from coordinator.settings import Site
from shared.journal.store import Store
from shared.times import real_clock
from tests.support.stack import Stack, eventually

STUCK = 1000
STANDING = 10_000
NEEDS_EACH = 40
COMMITS = 20
IDLE_SECONDS = 10


def run() -> Iterator[Row]:
    """Two coordinators: one has commits stuck, and the other only watches bookings."""
    size = {"items": NEEDS_EACH // len(SHOPS), "offers": 1}
    with served(**size) as (stack, pid), served(**size) as (usual, usual_pid):
        stuck, store = _approved(stack, STUCK, needs=1), Audit(stack.data).store
        with _hung(stack.layout.port + 1):
            _start_commits(store, stuck)
            _book_standing(usual)
            for workspace in stuck:
                assert _is_stuck(store.wait(workspace, _is_stuck, 60))
            time.sleep(5)  # For the last round of look-ups, which changes nothing that could be waited for.
            idle = {f"Idle, {STUCK:,} commits stuck": pid, f"Idle, watching {STANDING:,} bookings": usual_pid}
            with ThreadPoolExecutor() as both:
                yield from both.map(_idle, idle.keys(), idle.values())
            times = [[_commit(each) for each in (stack, usual)] for _ in range(COMMITS)]
            beside, alone = map(statistics.median, zip(*times, strict=True))
            yield Row(f"A commit beside {STUCK:,} stuck ones", beside, alone, at_most=1.5, note="none stuck")
        settled = milliseconds(lambda: eventually(lambda: not store.journal.due(time.time()), 120))
        assert all(store.load(workspace).phase == "committed" for workspace in stuck)
        note = f"{STUCK:,} commits, one after another"
        yield Row("Settling them once it is back", settled / 1000, alone * STUCK / 1000, unit="s", note=note)


def _is_stuck(state: Workspace) -> bool:
    return all(each.silences > 1 for each in state.reservations.values())


def _start_commits(store: Store[Workspace], workspaces: list[str]) -> None:
    """The server's sweep finds them, as it would those of a replica that has died."""
    for workspace in workspaces:
        store.change(workspace, "agent", partial(approving.start_commit, proposal_id="A", now=real_clock()))


def _book_standing(stack: Stack) -> None:
    store, workspaces = Audit(stack.data).store, _approved(stack, STANDING // NEEDS_EACH, NEEDS_EACH)
    booked = 0
    for first in range(0, len(workspaces), 25):  # A mandate lasts a minute, so they cannot all queue at once.
        _start_commits(store, some := workspaces[first : first + 25])
        booked += sum(
            len(store.wait(each, lambda state: not state.is_committing, 60).bookings) for each in some
        )
    assert booked == STANDING


def _approved(stack: Stack, count: int, needs: int) -> list[str]:
    """Made by a second coordinator on the same folder, which is quicker than asking the server."""
    sites = {
        name: Site(*[f"http://127.0.0.1:{port}"] * 2)
        for port, name in enumerate(SHOPS, stack.layout.port + 1)
    }
    second: Coordinator = build(replace(stack.layout.settings(), simulations=sites))
    file = scenario(needs)
    with ThreadPoolExecutor(4) as clients:
        return list(clients.map(lambda _: approved_workspace(second, file), range(count)))


def _commit(stack: Stack) -> float:
    workspace = open_workspace(stack, 3, shops=SHOPS[1:])
    workspace.approve(workspace.ok("create_proposal")["proposal_id"])
    took = milliseconds(lambda: workspace.ok("commit_proposal"))
    assert workspace.phase == "committed"
    return took


def _idle(work: str, pid: int) -> Row:
    (server,) = psutil.Process(pid).children()
    used = server.cpu_percent(IDLE_SECONDS)
    return Row(work, used, 3, unit="% of a core", at_most=1, note=f"the goal; {server.num_threads()} threads")


@contextmanager
def _hung(port: int) -> Iterator[None]:
    """The system goes on accepting connections for a stopped process, which never answers them."""
    shop = [
        child
        for child in psutil.Process().children(recursive=True)
        if any(each.laddr.port == port for each in child.net_connections())
    ]
    try:
        for process in shop:
            process.suspend()
        yield
    finally:
        for process in shop:
            process.resume()
