"""After a start on a folder that was copied or restored, checks every workspace without being asked."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path

from coordinator.app.reconciler import Reconciler
from coordinator.domain.workspace import ID_PREFIX, Workspace
from shared.journal.store import Store
from shared.refusal import Refusal

WORKSPACES_AT_ONCE = 8
RETRY_SECONDS = (2, 300)


class RestoredFolder:
    def __init__(
        self, store: Store[Workspace], reconciler: Reconciler, folder: Path, note_copy: Callable[[], None]
    ) -> None:
        self._note_copy = note_copy
        self._store = store
        self._reconciler = reconciler
        self._folder = folder
        self._unasked: set[str] = set()

    def start(self, stop: threading.Event) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        original, checked = self._folder / "original", self._folder / "checked"
        if not (has_run := original.exists()):
            original.touch()
        # No copy can keep a file's inode and the time at which that inode changed.
        identity = f"{original.stat().st_ino} {original.stat().st_ctime_ns}".encode()
        if checked.exists() and checked.read_bytes() == identity:
            return
        if has_run:
            self._note_copy()
        journal = self._store.journal
        unsettled = journal.due(self._store.clock().timestamp())
        workspaces = list(dict.fromkeys([*unsettled, *(stream.id for stream in journal.streams(ID_PREFIX))]))
        self._unasked = set(workspaces)

        def check_all() -> None:
            left, (pause, longest) = self._check(workspaces), RETRY_SECONDS
            checked.write_bytes(identity)
            while left and not stop.wait(max(pause, len(left))):
                left, pause = self._check(left), min(2 * pause, longest)

        threading.Thread(target=check_all, name="restored", daemon=True).start()

    def may_resume(self, due: list[str]) -> list[str]:
        """A commit that the copy caught half way may have been finished, or repaired, since."""
        return [workspace for workspace in due if workspace not in self._unasked]

    def _check(self, workspaces: list[str]) -> list[str]:
        """Returns those with a provider that did not answer."""

        def is_left(workspace: str) -> bool:
            try:
                return not self._reconciler.is_complete(self._reconciler(self._store.load(workspace)))
            except Refusal:
                return True
            finally:
                self._unasked.discard(workspace)

        with ThreadPoolExecutor(WORKSPACES_AT_ONCE, "restored") as pool:
            return list(compress(workspaces, pool.map(is_left, workspaces)))
