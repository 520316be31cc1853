"""Where the coordinator lives and where it finds the bundled sites."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from shared.folders import default_data
from shared.journal.sql import SqlJournal
from shared.refusal import Refusal

CLUSTER_SETTINGS = ("PLANPACT_DATABASE_URL", "PLANPACT_TEMPORAL_ADDRESS")


class Site(NamedTuple):
    origin: str
    """In a browser."""
    address: str
    """From the coordinator's server."""


class Cluster(NamedTuple):
    database_url: str
    temporal_address: str

    @classmethod
    def from_environment(cls) -> "Cluster | None":
        """Read from the environment alone, so that a password never shows in a list of processes."""
        values = [os.environ.get(name, "") for name in CLUSTER_SETTINGS]
        if any(values) and not all(values):
            message = f"A cluster needs both {' and '.join(CLUSTER_SETTINGS)}."
            raise Refusal("invalid_input", message, "Set both, or neither for one machine.")
        return cls(*values) if all(values) else None


@dataclass(frozen=True)
class Settings:
    data: Path
    origin: str = "http://localhost:8400"
    simulations: Mapping[str, Site] = field(default_factory=dict)
    """The bundled providers. Only these count as simulations, whatever another site says of itself."""
    other_sites: Mapping[str, Site] = field(default_factory=dict)
    shared_sites: tuple[str, ...] = ()
    """The bundled sites that the owner and their agents work in together."""
    other_hosts: tuple[str, ...] = ()
    link_command: str = "planpact link"
    cluster: Cluster | None = None

    @property
    def bundled(self) -> dict[str, Site]:
        return {**self.simulations, **self.other_sites}

    def page(self, workspace: str) -> str:
        """Carries no credential, so it is safe to give to an agent or to send in a notification."""
        return f"{self.origin}/w/{workspace}"

    def command(self, words: str) -> str:
        """As the owner must type it to reach this server: in its container, or with its data folder."""
        if self.link_command != Settings.link_command:
            return f" {words}".join(self.link_command.rsplit(" link", 1))
        return f"planpact {words}" + ("" if self.data == default_data() else f" --data {_quoted(self.data)}")


def _quoted(path: Path) -> str:
    return f'"{path}"' if os.name == "nt" else shlex.quote(str(path))


def embedded_journal_path(data: Path) -> Path:
    return data / "coordinator" / "journal.db"


def open_journal(settings: Settings) -> SqlJournal:
    if settings.cluster is None:
        from shared.journal.sqlite import SqliteJournal

        return SqliteJournal(embedded_journal_path(settings.data))
    if not (find_spec("psycopg_pool") and find_spec("temporalio")):
        fix = "Install it from the checkout with `pip install '.[cluster]'`."
        raise Refusal("extra_missing", "The cluster extra is not installed.", fix)
    from shared.journal.postgres import PostgresJournal

    return PostgresJournal(settings.cluster.database_url)
