"""Where the coordinator lives and where it finds the bundled sites."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from shared.journal.entries import Journal
from shared.journal.sqlite import SqliteJournal


class Site(NamedTuple):
    origin: str
    """In a browser."""
    address: str
    """From the coordinator's server."""


@dataclass(frozen=True)
class Settings:
    data: Path
    origin: str = "http://localhost:8400"
    simulations: Mapping[str, Site] = field(default_factory=dict)
    """The bundled providers. Only these count as simulations, whatever another site says of itself."""
    other_sites: Mapping[str, Site] = field(default_factory=dict)
    other_hosts: tuple[str, ...] = ()
    link_command: str = "planpact link"


def open_journal(settings: Settings) -> Journal:
    return SqliteJournal(settings.data / "coordinator" / "journal.db")
