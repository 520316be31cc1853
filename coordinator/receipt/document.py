"""The receipt as a file: a summary, every journal entry, and the coordinator's seal over both."""

from collections.abc import Sequence
from operator import not_
from typing import Any, ClassVar

from pydantic import Field

from coordinator.receipt.history import History
from coordinator.receipt.summarising import summarise
from coordinator.receipt.summary import Summary
from shared.canonical import digest
from shared.journal.entries import Entry
from shared.models import Json, Model
from shared.protocol.signing import Claims, Signer, Token
from shared.protocol.succession import MAX_RETIRED, KeyHistory, RetiredKey

FORMAT = 2


class Seal(Claims):
    typ: ClassVar[str] = "planpact-receipt"

    format: int
    entries: int
    head: str
    summary: str = Field(description="Digest of the summary, wording included.")
    retired_keys: str | None = Field(default=None, exclude_if=not_, description="Their digest, if any.")


class Receipt(Model):
    """Summary and entries stay as they were written, since their digests are what is signed."""

    format: int
    summary: Json
    entries: list[Any]
    coordinator_key: str
    retired_keys: tuple[RetiredKey, ...] = Field(default=(), max_length=MAX_RETIRED, exclude_if=not_)
    signature: Token


def written(entries: Sequence[Entry]) -> list[Json]:
    return [{**entry.fields(), "hash": entry.hash} for entry in entries]


def summary_of(entries: Sequence[Entry]) -> Summary:
    return summarise(History.of(written(entries)))


def keys_digest(retired: Sequence[RetiredKey]) -> str | None:
    return digest([each.as_json() for each in retired]) if retired else None


def issue(entries: Sequence[Entry], key: Signer, history: KeyHistory | None = None) -> Receipt:
    """The same journal and key always give the same receipt."""
    retired = history.retired if history else ()
    rows = written(entries)
    summary = summarise(History.of(rows)).as_json()
    seal = Seal(
        format=FORMAT,
        entries=len(entries),
        head=entries[-1].hash,
        summary=digest(summary),
        retired_keys=keys_digest(retired),
    )
    return Receipt(
        format=FORMAT,
        summary=summary,
        entries=rows,
        coordinator_key=key.public.text,
        retired_keys=retired,
        signature=key.sign(seal),
    )
