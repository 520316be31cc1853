"""Checks a receipt's hash chain, and names each entry that was changed, removed, added or moved."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from coordinator.receipt.document import Seal
from shared.canonical import sha256
from shared.journal.entries import written
from shared.refusal import Refusal


class Flaw(NamedTuple):
    message: str
    entry: int | None = None


def chain_problems(entries: list[Any], seal: Seal | None) -> Iterator[Flaw]:
    """Without a good seal, the chain is still checked against itself."""
    intact: dict[int, Any] = {}
    changed: set[int] = set()
    seq = 0
    for entry in entries:
        if not _is_intact(entry):
            # Its own number may be what was changed, so it is named by its place.
            seq += 1
            changed.add(seq)
            yield Flaw(f"Entry {seq} was changed: it does not match its hash.", seq)
            continue
        before, seq = seq, entry["seq"]
        if seq in intact:
            yield Flaw(f"Entry {seq} appears twice.", seq)
        elif seq < before and before not in changed:
            yield Flaw(f"Entries are out of order: entry {before} comes before entry {seq}.", seq)
        elif seal and seq > seal.entries:
            yield Flaw(f"Entry {seq} was added after the receipt was signed.", seq)
        intact[seq] = entry
    yield from _missing(intact.keys() | changed, seal.entries if seal else max(len(entries), 1))
    for seq, entry in intact.items():
        previous = {"hash": ""} if seq == 1 else intact.get(seq - 1)
        if previous and entry.get("prev") != previous["hash"]:
            yield Flaw(f"Entry {seq - 1} is not the one that entry {seq} follows.", seq - 1)
    if seal and seal.entries in intact and intact[seal.entries]["hash"] != seal.head:
        message = f"Entry {seal.entries}, or the chain up to it, is not the one that was signed."
        yield Flaw(message, seal.entries)


def _is_intact(entry: Any) -> bool:
    if not isinstance(entry, dict) or type(entry.get("seq")) is not int or entry["seq"] < 1:
        return False
    try:
        return entry.get("hash") == sha256(
            written({name: each for name, each in entry.items() if name != "hash"})
        )
    except Refusal:
        return False


def _missing(present: set[int], count: int) -> Iterator[Flaw]:
    """Walks what is present, since a forged count could be any size."""
    last = 0
    for seq in [*sorted(each for each in present if each <= count), count + 1]:
        if seq == last + 2:
            yield Flaw(f"Entry {last + 1} is missing.", last + 1)
        elif seq > last + 2:
            yield Flaw(f"Entries {last + 1} to {seq - 1} are missing.", last + 1)
        last = seq
