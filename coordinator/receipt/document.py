"""The receipt as a file: a summary, every journal entry, and the coordinator's seal over both."""

from collections.abc import Sequence
from typing import Any, ClassVar

from pydantic import Field

from coordinator.receipt.history import History
from coordinator.receipt.summarising import summarise
from coordinator.receipt.summary import Summary
from shared.canonical import digest
from shared.journal.entries import Entry
from shared.models import Json, Model
from shared.protocol.signing import Claims, SigningKey, Token

FORMAT = 2


class Seal(Claims):
    typ: ClassVar[str] = "planpact-receipt"

    format: int
    entries: int
    head: str
    summary: str = Field(description="Digest of the summary, wording included.")


class Receipt(Model):
    """Summary and entries stay as they were written, since their digests are what is signed."""

    format: int
    summary: Json
    entries: list[Any]
    coordinator_key: str
    signature: Token


def written(entries: Sequence[Entry]) -> list[Json]:
    return [{**entry.fields(), "hash": entry.hash} for entry in entries]


def summary_of(entries: Sequence[Entry]) -> Summary:
    return summarise(History.of(written(entries)))


def issue(entries: Sequence[Entry], key: SigningKey) -> Receipt:
    """The same journal always gives the same receipt."""
    rows = written(entries)
    summary = summarise(History.of(rows)).as_json()
    seal = Seal(format=FORMAT, entries=len(entries), head=entries[-1].hash, summary=digest(summary))
    return Receipt(
        format=FORMAT,
        summary=summary,
        entries=rows,
        coordinator_key=key.public.text,
        signature=key.sign(seal),
    )
