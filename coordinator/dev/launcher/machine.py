"""What a server needs of the machine: a folder of its own, room on the disk, and enough open files."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from shared.refusal import Refusal

LOCK_NAME = "server.lock"
ROOM_BYTES = 4 * 2**20
# The most that macOS grants, whatever its hard limit says.
OPEN_FILES = 10_240


@contextmanager
def claimed(data: Path, *, may_share: bool = False) -> Iterator[None]:
    """The system lifts the lock when its process ends, however it ends."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(data / LOCK_NAME, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        if not may_share:
            fix = "Use that one (`planpact link` signs you in), stop it, or name another folder with --data."
            raise Refusal("already_running", f"Planpact is already running on {data}.", fix) from None
    try:
        yield
    finally:
        lock.release()


def require_room(data: Path) -> None:
    """By writing, since a quota or a limit on file size does not show in the disk's free space."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryFile(dir=data) as trial:
            trial.write(bytes(ROOM_BYTES))
            trial.flush()
    except OSError as error:
        fix = "Make room on its disk and check its permissions, or name another folder with --data."
        raise Refusal("storage_failed", f"Nothing can be saved in {data}: {error.strerror}.", fix) from None


def allow_more_open_files() -> None:
    """macOS starts programs with room for 256, and every open page and every call takes some."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def bypass_proxy(hosts: set[str]) -> None:
    """Docker passes its proxy into every container, and that proxy cannot reach the other containers."""
    given = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if given != "*":
        os.environ["no_proxy"] = ",".join(filter(None, [given, *sorted(hosts)]))
