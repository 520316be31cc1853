"""Verifies a receipt with nothing but its own bytes and, if given, the keys that it should rest on."""

import json
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from typing import Any

from coordinator.domain.events.setting import WorkspaceOpened
from coordinator.receipt.audit import Audit
from coordinator.receipt.chain import Flaw, chain_problems
from coordinator.receipt.document import FORMAT, Receipt, Seal, keys_digest
from coordinator.receipt.format_1 import as_format_1
from coordinator.receipt.history import History, ImpossibleEntry
from coordinator.receipt.summarising import facts_of
from coordinator.receipt.wording import headline
from shared.canonical import digest
from shared.models import Json, Model, printable, validate
from shared.protocol.signing import BadSignature, PublicKey
from shared.refusal import Refusal

Expected = Mapping[str, Set[str]]
"""By name, the keys to accept: `coordinator`, `passkey`, or a provider's."""
_EXPORT = "Give a file from `planpact receipt ID --json`."


class Key(Model):
    name: str
    key: str
    expected: bool
    """False if it was taken from the receipt itself."""


class Verdict(Model):
    problems: tuple[Flaw, ...]
    keys: tuple[Key, ...] = ()
    checked: dict[str, int] = {}  # noqa: RUF012
    headline: str = ""

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(raw: bytes, expected: Expected) -> Verdict:
    try:
        return _verify(_read(raw), expected)
    except RecursionError:
        raise Refusal("invalid_input", "That file is nested too deeply to be a receipt.", _EXPORT) from None


def _read(raw: bytes) -> Receipt:
    try:
        document = json.loads(raw, object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise Refusal("invalid_input", f"That file is cut short, or is not JSON: {error}.", _EXPORT) from None
    if not isinstance(document, dict) or not isinstance(document.get("format"), int):
        raise Refusal("invalid_input", "That file is not a Planpact receipt.", _EXPORT)
    if document["format"] > FORMAT:
        raise Refusal("newer_format", "This receipt was written by a newer Planpact.", "Upgrade Planpact.")
    return validate(Receipt, document)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    # A reader might see the first of two totals, while the check would see the last.
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same field twice")
    return fields


def _verify(receipt: Receipt, expected: Expected) -> Verdict:
    problems: list[Flaw] = []
    seal = None
    with suppress(BadSignature):
        seal = PublicKey(receipt.coordinator_key).verify(receipt.signature, Seal)
    if seal is None or seal.format != receipt.format:
        problems.append(Flaw("The receipt does not bear the signature of its coordinator."))
    elif seal.summary != digest(receipt.summary):
        problems.append(Flaw("The summary is not the one that was signed."))
    elif seal.retired_keys != keys_digest(receipt.retired_keys) or not _are_in_succession(receipt):
        problems.append(Flaw("The coordinator's retired keys do not lead to the one that signed."))
    if broken := list(chain_problems(receipt.entries, seal)):
        return Verdict(problems=(*broken, *problems))
    try:
        history = History.of(receipt.entries)
        line = _line_of_keys(receipt)
        opened_by = next((event.coordinator_key for _, event in history.each(WorkspaceOpened)), "")
        since_opened = line[line.index(opened_by) :] if opened_by in line else line
        audit, facts = Audit(history, *since_opened), facts_of(history)
    except ImpossibleEntry as error:
        message = f"Entry {error.seq} cannot follow the entries before it, or is from a newer Planpact."
        return Verdict(problems=(Flaw(message, error.seq), *problems))
    except (LookupError, ValueError):
        return Verdict(problems=(Flaw("The entries name things that none of them introduced."), *problems))
    expected_summary = as_format_1(facts, history.state) if receipt.format == 1 else facts.as_json()
    for name, derived in expected_summary.items():
        problems += _differences(f"summary.{name}", receipt.summary.get(name), derived)
    keys = _keys(receipt, history, audit, expected)
    problems += [*audit.problems, *_key_problems(receipt, history, audit, keys, expected)]
    checked = {
        "entries": len(receipt.entries),
        "approvals": len(audit.passkeys),
        "passkey_assertions": sum(map(bool, audit.passkeys.values())),
        "mandates": audit.mandates,
        "provider_answers": audit.answers,
    }
    return Verdict(problems=tuple(problems), keys=keys, checked=checked, headline=headline(facts))


def _line_of_keys(receipt: Receipt) -> list[str]:
    return [*(each.key for each in receipt.retired_keys), receipt.coordinator_key]


def _are_in_succession(receipt: Receipt) -> bool:
    try:
        return [each.succession().successor for each in receipt.retired_keys] == _line_of_keys(receipt)[1:]
    except BadSignature:
        return False


def _differences(path: str, stated: Any, derived: Any) -> Iterator[Flaw]:
    if stated == derived:
        return
    if isinstance(stated, dict) and isinstance(derived, dict) and stated.keys() == derived.keys():
        for name in derived:
            yield from _differences(f"{path}.{name}", stated[name], derived[name])
    elif isinstance(stated, list) and isinstance(derived, list) and len(stated) == len(derived):
        for index, pair in enumerate(zip(stated, derived, strict=True)):
            yield from _differences(f"{path}[{index}]", *pair)
    elif isinstance(derived, dict | list):
        yield Flaw(f"{path} does not have the parts that the entries give.")
    else:
        said, found = (printable(json.dumps(value, ensure_ascii=False)[:80]) for value in (stated, derived))
        yield Flaw(f"{path} says {said}, but the entries give {found}.")


def _keys(receipt: Receipt, history: History, audit: Audit, expected: Expected) -> tuple[Key, ...]:
    used = [("coordinator", key) for key in _line_of_keys(receipt)]
    used += [(name, key) for name, keys in audit.provider_keys.items() for key in dict.fromkeys(keys)]
    used += [("passkey", key) for key in dict.fromkeys((audit.passkeys | audit.settlements).values()) if key]
    return tuple(Key(name=name, key=key, expected=key in expected.get(name, ())) for name, key in used)


def _key_problems(
    receipt: Receipt, history: History, audit: Audit, keys: tuple[Key, ...], expected: Expected
) -> Iterator[Flaw]:
    _, opened = next(history.each(WorkspaceOpened))
    if opened.coordinator_key not in _line_of_keys(receipt):
        yield Flaw("The receipt was signed by another coordinator than the one in entry 1.", 1)
    # Each of the coordinator's keys vouches for the next, and the last for them all, so any one will do.
    is_known = any(each.expected for each in keys if each.name == "coordinator")
    for each in keys:
        if each.name == "coordinator" and (is_known or each.key != receipt.coordinator_key):
            continue
        if each.name in expected and not each.expected:
            yield Flaw(f"The key of {each.name} is {each.key}, which is not the expected one.")
    # A mistyped name must not look like a check that passed.
    for name in sorted(expected.keys() - {each.name for each in keys} - {"passkey"}):
        yield Flaw(f"A key was expected for {name!r}, but the receipt has no such provider.")
    for entry, key in audit.passkeys.items() if "passkey" in expected else ():
        if key is None:
            yield Flaw(f"Entry {entry}: A passkey was expected, but this approval has none.", entry)
    for entry, key in audit.settlements.items() if "passkey" in expected else ():
        if key is None:
            yield Flaw(f"Entry {entry}: A passkey was expected, but this decision has none.", entry)
    for entry in audit.adopted.values() if "passkey" in expected else ():
        yield Flaw(f"Entry {entry}: A passkey was expected, but this booking's approval is lost.", entry)
