"""The coordinator's key as a site knows it: the one that it started from, or that key's latest successor."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from planpact.http import Unreachable, fetch
from shared.canonical import sha256
from shared.protocol.signing import BadSignature, C, PublicKey
from shared.protocol.succession import KEYS_PATH, KeyHistory, Succession

MAX_HISTORY_BYTES = 256 * 1024


class TrustedKey:
    def __init__(self, first: PublicKey, folder: Path, coordinator: str | None) -> None:
        """With the `coordinator`'s address, only what is published there counts, so a stolen key is not
        enough to name a successor."""
        self._key, self._folder, self._coordinator = first, folder, coordinator
        self._retired: set[str] = set()
        self._file = self._succession_of(first)
        self._lock = threading.Lock()

    @property
    def text(self) -> str:
        return self._current().text

    def verify(self, token: str, claims: type[C]) -> C:
        key = self._current()
        try:
            return key.verify(token, claims)
        except BadSignature:
            if not token or self.follow(KeyHistory()) == key.text:
                raise
        return self._current().verify(token, claims)

    def follow(self, told: KeyHistory) -> str:
        """Returns the key that is trusted afterwards."""
        history = self._published() if self._coordinator else told
        for retired in history.retired:
            key = self._current()
            if retired.key == key.text:
                try:
                    successor = PublicKey(retired.succession().successor)
                except BadSignature:
                    break
                if successor.text != key.text and successor.text not in self._retired:
                    self._keep(key, retired.signature)
        return self.text

    def _published(self) -> KeyHistory:
        with suppress(Unreachable, ValueError):
            answer = fetch(f"{self._coordinator}{KEYS_PATH}", seconds=3, max_bytes=MAX_HISTORY_BYTES)
            return KeyHistory.model_validate_json(answer.body)
        return KeyHistory()

    def _current(self) -> PublicKey:
        """The folder is looked at every time, since another of the site's processes may have been told."""
        with self._lock:
            while self._file.exists() and self._key.text not in self._retired:
                successor = PublicKey(self._key.verify(self._file.read_text(), Succession).successor)
                self._retired.add(self._key.text)
                self._key, self._file = successor, self._succession_of(successor)
            return self._key

    def _keep(self, key: PublicKey, succession: str) -> None:
        """A link never replaces a file, so a key has one successor, whoever else is writing."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=self._folder) as draft, suppress(FileExistsError):
            draft.write(succession)
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, self._succession_of(key))

    def _succession_of(self, key: PublicKey) -> Path:
        return self._folder / f"{sha256(key.text.encode())}.jws"  # Some file systems ignore case.
