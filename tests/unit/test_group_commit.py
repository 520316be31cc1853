import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from shared.journal.group_commit import GroupCommit
from tests.support.stack import eventually


@pytest.mark.parametrize("disk_fails", [False, True])
def test_writers_that_queue_up_share_one_write_and_none_returns_before_it(disk_fails):
    groups, synced = [], threading.Semaphore(0)

    def write(items):
        groups.append(sorted(items))
        assert synced.acquire(timeout=50)
        if disk_fails and len(items) > 1:
            raise OSError("full")
        return [-item for item in items]

    commit = GroupCommit(write)
    with ThreadPoolExecutor(4) as writers:
        first = writers.submit(commit, 1)
        eventually(lambda: groups)
        rest = [writers.submit(commit, item) for item in (2, 3, 4)]
        eventually(lambda: len(commit._waiting) == 3)
        synced.release()
        eventually(lambda: len(groups) == 2)
        assert (first.result(), groups) == (-1, [[1], [2, 3, 4]])
        assert not any(each.done() for each in rest)
        synced.release()
    told = [str(each.exception() or each.result()) for each in rest]
    assert told == (["full"] * 3 if disk_fails else ["-2", "-3", "-4"])
