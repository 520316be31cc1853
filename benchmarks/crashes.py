"""`kill -9` of a real coordinator or provider in mid-commit, judged by the providers' ledgers."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from random import Random
from statistics import median
from typing import Any, NamedTuple

import click
from tenacity import Retrying, stop_after_delay, wait_fixed

from benchmarks.audit import Audit
from coordinator.dev.chaos.oracle import Violation
from coordinator.dev.launcher.layout import COORDINATOR, Layout
from coordinator.dev.launcher.servers import require_free_port
from coordinator.dev.launcher.stack import free_port_range, wait_until_healthy
from coordinator.domain.progress import step_states
from coordinator.ui.remote import Remote
from shared.tools.envelope import raise_if_refused

SCENARIO, PROVIDERS = "trip", ("flights", "hotels", "transfers", "events")
COMMIT_SECONDS = 60
DONE = {"confirm": "confirmed", "cancel": "cancelled"}
COLUMNS = ("Runs", "In mid-commit", "Provider ahead of the journal", "Failed")


class Server:
    """One `planpact serve`, in a process group of its own so that its worker dies in the same instant."""

    def __init__(self, layout: Layout, name: str) -> None:
        self._layout, self._name = layout, name
        self.start()

    def start(self) -> None:
        layout = self._layout
        # A killed worker is not our child, so only its port tells that it has gone.
        patiently = Retrying(stop=stop_after_delay(10), wait=wait_fixed(0.01), reraise=True)
        patiently(require_free_port, layout.bind, layout.port_of(self._name), self._name)
        command = ["serve", self._name, "--port", str(layout.port), "--data", str(layout.data)]
        self._process = subprocess.Popen(
            [sys.executable, "-m", "coordinator", *command], stdout=subprocess.DEVNULL, process_group=0
        )

    def wait_until_ready(self) -> None:
        wait_until_healthy(self._layout.site(self._name).address, lambda: self._process.poll() is None)

    def kill(self) -> None:
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


class Crash(NamedTuple):
    victim: str
    work: str
    mid_commit: bool
    """The victim died while the commit still needed it."""
    ahead_of_journal: bool
    """A provider had booked or cancelled something that the journal did not know of yet."""
    violations: list[Violation]


class Rig:
    def __init__(self, data: Path, servers: dict[str, Server]) -> None:
        self._data, self._servers = data, servers
        self._agent, self._owner = Remote.as_agent(data), Remote.as_owner(data, scripted=True)
        self._typical_seconds = median(self._time_a_commit() for _ in range(5))

    def crash(self, seed: int) -> Crash:
        dice = Random(seed)
        victim = dice.choice((COORDINATOR, dice.choice(PROVIDERS)))
        workspace, approved = self._approved_plan()
        # The flight is final, so an undo has no work for its provider.
        work = "undo" if dice.random() < 0.3 and victim != "flights" else "booking"
        if work == "undo":
            self._call(workspace, "commit_proposal")
            approved.append(self._approve(workspace, "propose_undo"))
        # The journal is closed again before the restart, which must do SQLite's recovery itself.
        with closing(Audit(self._data)) as audit, self._committing(audit, workspace):
            time.sleep(dice.random() ** 2 * self._typical_seconds * 0.6)
            self._servers[victim].kill()
            landing = _landing(audit, workspace, victim)
            audit.close()
            self._servers[victim].start()
        self._servers[victim].wait_until_ready()
        with closing(Audit(self._data)) as audit:
            violations = audit.violations(workspace, approved)
            if (phase := audit.store.load(workspace).phase) != "committed":
                violations.append(Violation("stuck", f"The commit ended as {phase}."))
        return Crash(victim, work, *landing, violations)

    def _time_a_commit(self) -> float:
        workspace, _ = self._approved_plan()
        with closing(Audit(self._data)) as audit, self._committing(audit, workspace):
            began = time.monotonic()
        return time.monotonic() - began

    @contextmanager
    def _committing(self, audit: Audit, workspace: str) -> Iterator[None]:
        """Enters as soon as the start of the commit is on disk. The agent calls once and never retries."""
        version, deadline = audit.journal.version(workspace), time.monotonic() + COMMIT_SECONDS
        with ThreadPoolExecutor(1) as agent:
            agent.submit(self._agent.call, workspace, "commit_proposal")
            while audit.journal.version(workspace) == version and time.monotonic() < deadline:
                time.sleep(0.0002)
            yield

    def _approved_plan(self) -> tuple[str, list[str]]:
        workspace = self._call(None, "open_workspace", scenario=SCENARIO)["workspace_id"]
        return workspace, [self._approve(workspace, "create_proposal")]

    def _approve(self, workspace: str, maker: str) -> str:
        self._call(workspace, maker)
        fingerprint: str = self._call(workspace, "request_approval")["fingerprint"]
        self._owner.act("approve", {"fingerprint": fingerprint}, workspace)
        return fingerprint

    def _call(self, workspace: str | None, tool: str, **arguments: str) -> Any:
        return raise_if_refused(self._agent.call(workspace, tool, arguments))["data"]


def _landing(audit: Audit, workspace: str, victim: str) -> tuple[bool, bool]:
    state = audit.store.load(workspace)
    assert state.run
    open_steps = [each for each in step_states(state, state.run) if not each.is_done]
    needed = [each for each in open_steps if victim in (COORDINATOR, each.step.offer.provider)]
    if victim != COORDINATOR:
        time.sleep(0.3)  # An answer that was already on its way does not count.
        needed = needed if audit.store.load(workspace).is_committing else []
    statuses = {row.ref: row.status for row in audit.rows(state)}
    ahead = any(
        each.reservation and statuses.get(each.reservation.ref) == DONE[each.step.action] for each in needed
    )
    return bool(needed), ahead


def campaign(seeds: range) -> Iterator[Crash]:
    with ExitStack() as cleanup:
        layout = Layout(Path(cleanup.enter_context(tempfile.TemporaryDirectory())), free_port_range())
        servers = {}
        for name in (COORDINATOR, *PROVIDERS):
            servers[name] = Server(layout, name)
            cleanup.callback(servers[name].kill)
        for server in servers.values():
            server.wait_until_ready()
        yield from map(Rig(layout.data, servers).crash, seeds)


@click.command()
@click.option("--seed", default=1, show_default=True, help="Fixes each run's victim, work and delay.")
@click.option("--runs", type=click.IntRange(1), default=200, show_default=True)
def main(seed: int, runs: int) -> None:
    """Kill a server in mid-commit, restart it, and check that the commit finishes by itself."""
    totals: Counter[tuple[str, str]] = Counter()
    with suppress(KeyboardInterrupt):
        for number, crash in enumerate(campaign(range(seed, seed + runs)), seed):
            click.echo(f"seed {number}: {crash}", err=True)
            victim = crash.victim if crash.victim == COORDINATOR else "provider"
            counts = (1, crash.mid_commit, crash.ahead_of_journal, bool(crash.violations))
            totals.update({(victim, column): int(n) for column, n in zip(COLUMNS, counts, strict=True)})
    click.echo(f"| Killed | {' | '.join(COLUMNS)} |\n|---{'|--:' * len(COLUMNS)}|")
    for victim in (COORDINATOR, "provider"):
        click.echo(f"| {victim} | {' | '.join(str(totals[victim, column]) for column in COLUMNS)} |")
    sys.exit(any(count for (_, column), count in totals.items() if column == COLUMNS[-1]))


if __name__ == "__main__":
    main()
