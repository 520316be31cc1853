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
from coordinator.settings import Site
from shared.times import real_clock
from tests.support.stack import Stack, eventually

STUCK = 1000
STANDING = 10_000
NEEDS_EACH = 40
COMMITS = 20
IDLE_SECONDS = 10


def run() -> Iterator[Row]:
    yield from _beside_a_hung_provider()
    yield _watching()


def _beside_a_hung_provider() -> Iterator[Row]:
    with served() as (stack, pid), served() as (usual, _):
        (server,) = psutil.Process(pid).children()
        stuck, store = _approved(stack, STUCK, needs=1), Audit(stack.data).store
        with _hung(stack.layout.port + 1):
            for workspace in stuck:  # The server's sweep finds them, as it would a dead replica's.
                store.change(
                    workspace, "agent", partial(approving.start_commit, proposal_id="A", now=real_clock())
                )
            for workspace in stuck:
                store.wait(
                    workspace, lambda state: all(r.silences > 1 for r in state.reservations.values()), 60
                )
            time.sleep(
                5
            )  # For the last round of look-ups, which changes nothing and so cannot be waited for.
            yield _idle(f"Idle, {STUCK:,} commits stuck", server)
            times = [[_commit(each) for each in (stack, usual)] for _ in range(COMMITS)]
            beside, alone = map(statistics.median, zip(*times, strict=True))
            yield Row(f"A commit beside {STUCK:,} stuck ones", beside, alone, at_most=1.5, note="none stuck")
        settled = milliseconds(lambda: eventually(lambda: not store.journal.due(time.time()), 120))
        assert all(store.load(workspace).phase == "committed" for workspace in stuck)
        note = f"{STUCK:,} commits, one after another"
        yield Row(
            "Settling them all once it is back", settled / 1000, alone * STUCK / 1000, unit="s", note=note
        )


def _watching() -> Row:
    with served(items=NEEDS_EACH // len(SHOPS), offers=1) as (stack, pid):
        (server,) = psutil.Process(pid).children()
        store = Audit(stack.data).store
        booked = _approved(stack, STANDING // NEEDS_EACH, NEEDS_EACH)
        for workspace in booked:
            store.change(
                workspace, "agent", partial(approving.start_commit, proposal_id="A", now=real_clock())
            )
        ends = [store.wait(workspace, lambda state: state.phase == "committed", 120) for workspace in booked]
        assert sum(len(state.bookings) for state in ends) == STANDING
        return _idle(f"Idle, watching {STANDING:,} bookings", server)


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


def _idle(work: str, server: psutil.Process) -> Row:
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
