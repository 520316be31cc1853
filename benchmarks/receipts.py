"""Whether issuing and verifying a receipt cost no more than its length demands."""

import time
import timeit
from collections.abc import Iterator

from benchmarks.report import Row
from benchmarks.rig import open_workspace, served
from coordinator.accounts.keys import journal_key
from coordinator.receipt.document import issue
from coordinator.receipt.verifying import verify
from coordinator.settings import Settings, open_journal
from tests.support.stack import Stack

USUAL_NEEDS = 8


def _measure(stack: Stack, needs: int) -> tuple[str, list[float]]:
    workspace = open_workspace(stack, needs)
    assert workspace.carry_out() == "committed"
    journal = open_journal(Settings(stack.data))
    entries, key = journal.read(workspace.id), journal_key(journal)
    raw = stack.terminal.download(workspace.id, "/receipt.json")
    assert verify(raw, {}).ok
    tasks = (lambda: issue(entries, key).model_dump_json(indent=1), lambda: verify(raw, {}))
    times = [min(timeit.repeat(task, timer=time.process_time, number=1)) * 1000 for task in tasks]
    return f"{needs} bookings, {len(entries)} entries, {len(raw) // 1000} kB", times


def run() -> Iterator[Row]:
    with served(items=USUAL_NEEDS * 10 // 4) as (stack, _):
        (usual, small), (tenfold, large) = (_measure(stack, n) for n in (USUAL_NEEDS, USUAL_NEEDS * 10))
    for work, ours, peer in zip(("Issue", "Verify"), large, small, strict=True):
        yield Row(f"{work} a receipt (CPU), {tenfold}", ours, peer, at_most=12, note=usual)
