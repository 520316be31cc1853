"""The connectors that the owner has added: kept on disk, and each started when it is first needed."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from providers.connectors.kind import Connector, ConnectorSettings, Context, load_kind, wrong
from providers.connectors.reading import read_settings
from providers.kit.gateway import Gateway
from providers.kit.mount import open_gateway
from providers.kit.rotating import rotate_key
from shared.canonical import digest
from shared.connector_file import Added, ConnectorFile
from shared.protocol.messages import Guarantee, Manifest
from shared.protocol.site_config import SiteConfig
from shared.refusal import Refusal

log = logging.getLogger(__name__)

SAVED = "connector.json"
"""The file as it was connected, with its secrets."""


@dataclass(frozen=True)
class Running:
    connector: Connector
    gateway: Gateway
    manifest: Manifest


class Host:
    def __init__(self, config: SiteConfig) -> None:
        self._config = config
        self._running: dict[str, Running] = {}
        # One a name, so that a service which is slow to start holds up no other.
        self._locks: dict[str, threading.Lock] = {}

    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self._config.data.glob(f"*/{SAVED}"))

    def get(self, name: str) -> Running:
        if running := self._running.get(name):
            return running
        if name not in self.names():
            raise Refusal("not_found", "There is no such connector.", "Connect its file again.")
        with self._lock(name):
            if name not in self._running:
                file = self._saved(name)
                settings = _settings(file)
                self._running[name] = self._serve(settings, self._connect(settings, file))
            return self._running[name]

    def add(self, file: ConnectorFile, *, is_connected: bool) -> Added:
        """Nothing is replaced until the service has answered."""
        settings = _settings(file)
        name, folder = settings.name, self._folder(settings)
        with self._lock(name), _naming(file):
            if is_connected and name in self.names() and self._folder(_settings(self._saved(name))) != folder:
                fix = "Give this one another name, or disconnect the other. If it has moved, set moved_from."
                raise Refusal("name_taken", f"name: {name!r} is connected to another service.", fix)
            connector = self._connect(settings, file)
            try:
                found = connector.check()
                _keep_promises(folder, connector)
                running = self._serve(settings, connector)
                _write(folder.parent / SAVED, file.model_dump_json())
            except BaseException:
                connector.close()
                raise
            self._stop(name)
            self._running[name] = running
        return Added(manifest=running.manifest, service=folder.name, found=found)

    def remove(self, name: str) -> None:
        """Its secrets go. Its key and refs stay, so that connecting it again finds its bookings."""
        if name in self.names():
            with self._lock(name):
                (self._config.data / name / SAVED).unlink(missing_ok=True)
                self._stop(name)

    def rotate_key(self, name: str) -> str:
        self.get(name)
        with self._lock(name):
            key = rotate_key(self._config_of(_settings(self._saved(name))))
            self._stop(name)
        return key

    def tidy(self) -> None:
        for name in self.names():
            try:
                running = self.get(name)
                running.connector.tidy(running.gateway)
            except Exception as error:
                log.warning("Could not free the lapsed holds of %s, and will try again: %s", name, error)

    def _lock(self, name: str) -> threading.Lock:
        return self._locks.setdefault(name, threading.Lock())

    def _stop(self, name: str) -> None:
        if running := self._running.pop(name, None):
            running.connector.close()

    def _saved(self, name: str) -> ConnectorFile:
        return ConnectorFile.model_validate_json((self._config.data / name / SAVED).read_bytes())

    def _folder(self, settings: ConnectorSettings) -> Path:
        return self._config.data / settings.name / digest([settings.kind, settings.service()])[-16:]

    def _connect(self, settings: ConnectorSettings, file: ConnectorFile) -> Connector:
        return load_kind(settings.kind).connect(settings, Context(self._folder(settings), file.attached))

    def _config_of(self, settings: ConnectorSettings) -> SiteConfig:
        return replace(self._config, name=settings.name, data=self._folder(settings), host=self._config)

    def _serve(self, settings: ConnectorSettings, connector: Connector) -> Running:
        gateway = open_gateway(self._config_of(settings), connector.backend, settings.hold_seconds)
        manifest = gateway.manifest(settings.title or connector.title or settings.name)
        promised = {"guarantee": connector.guarantee, "watched": connector.watched}
        return Running(connector, gateway, manifest.model_copy(update=promised))


def _settings(file: ConnectorFile) -> ConnectorSettings:
    table, variables = file.table(), file.variables()
    with _naming(file):
        return read_settings(file, table, variables)


@contextmanager
def _naming(file: ConnectorFile) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{file.filename}: {refusal.message}", refusal.fix) from None


def _keep_promises(folder: Path, connector: Connector) -> None:
    """Workspaces have pinned the earlier ones with the key, and would go on showing them."""
    guarantee, watched, weakness = folder / "guarantee", folder / "watched", get_args(Guarantee).index
    is_weaker = guarantee.exists() and weakness(connector.guarantee) > weakness(guarantee.read_text())
    if is_weaker or (watched.exists() and not connector.watched):
        raise wrong("name", "this file promises less than the last one of that name, so give it another")
    _write(guarantee, connector.guarantee)
    if connector.watched:
        _write(watched, "")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    with draft.open("w", encoding="utf-8") as written:
        written.write(text)
        written.flush()
        os.fsync(written.fileno())
    draft.replace(path)
