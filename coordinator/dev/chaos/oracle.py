"""Judges a settled workspace by the providers' own ledgers.

It reads the journal as plain JSON and reuses none of the domain's reasoning, so that it cannot share a
mistake with it. The workspace's state is only the claim under test.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from coordinator.domain.workspace import Workspace
from providers.kit.ledger import Reservation, all_reservations
from shared.canonical import digest
from shared.journal.entries import Entry
from shared.models import Json
from shared.sqlite import Sqlite

Row = Reservation
Kind = Literal[
    "unapproved", "twice", "forgotten", "redone", "hidden", "disordered", "leaked", "stuck", "raised"
]
_VOIDING = frozenset(
    {"ApprovalEnded", "CommitFinished", "RuleSet", "RuleRemoved", "NeedLocked", "NeedUnlocked"}
)


class Violation(NamedTuple):
    kind: Kind
    text: str


def ledger_rows(db: Sqlite, sandbox: str, now: datetime) -> list[Row]:
    return [row for _, _, row in all_reservations(db, now, sandbox)]


@dataclass
class _Approval:
    steps: list[Json]
    fingerprint: str
    live_until: datetime | None = None
    mandates: dict[tuple[str, str], str] = field(default_factory=dict)
    """Ref and token to the action, for those issued while it was live."""
    results: list[Json] = field(default_factory=list)


def judge(
    rows: list[Row], entries: Iterable[Entry], approved: Collection[str], state: Workspace
) -> list[Violation]:
    """`approved` holds the fingerprints that the person really said yes to."""
    approvals, needs = _read(entries, approved)
    return [*_against_approvals(rows, approvals, needs), *_against_state(rows, state)]


def _read(entries: Iterable[Entry], approved: Collection[str]) -> tuple[list[_Approval], dict[str, str]]:
    approvals: list[_Approval] = []
    needs = {}
    for entry in entries:
        fields = entry.fields()
        kind, data = fields["kind"], fields["data"]
        if kind == "PlanShown":
            approvals.append(_Approval(data["plan"]["steps"], digest(data["plan"])))
        if not approvals:
            continue
        latest = approvals[-1]
        if kind == "HoldPlanned":
            needs[data["ref"]] = data["need"]
        elif kind == "ApprovalGranted" and fields["actor"] == "human" and latest.fingerprint in approved:
            latest.live_until = datetime.fromisoformat(data["expires_at"])
        elif kind == "StepAuthorised":
            if latest.live_until and datetime.fromisoformat(fields["at"]) < latest.live_until:
                latest.mandates[data["ref"], data["mandate"]] = data["action"]
        elif kind in _VOIDING:
            latest.live_until = None
            latest.results = data.get("results", latest.results)
    return approvals, needs


def _against_approvals(
    rows: list[Row], approvals: list[_Approval], needs: dict[str, str]
) -> Iterator[Violation]:
    """Walks the approvals in order, accounting for each thing that a provider has done."""
    deeds = [(row, "confirm", row.mandate) for row in rows if row.status in ("confirmed", "cancelled")]
    deeds += [(row, "cancel", row.cancel_mandate) for row in rows if row.status == "cancelled"]
    standing: list[Row] = []
    for approval in approvals:
        done: list[list[Row]] = [[] for _ in approval.steps]
        for deed in list(deeds):
            row, action, token = deed
            fitting = [n for n, step in enumerate(approval.steps) if _is_step(step, action, row, needs)]
            if fitting and approval.mandates.get((row.ref, str(token))) == action:
                done[min(fitting, key=lambda n: len(done[n]))].append(row)
                deeds.remove(deed)
        yield from _against_steps(approval, done, standing, needs)
        for step, acted in zip(approval.steps, done, strict=True):
            standing = (
                standing + acted if step["action"] == "confirm" else [r for r in standing if r not in acted]
            )
    for row, action, _ in deeds:
        yield Violation("unapproved", f"No live approval covers the {action} of {_name(row)}.")


def _against_steps(
    approval: _Approval, done: list[list[Row]], standing: list[Row], needs: dict[str, str]
) -> Iterator[Violation]:
    waves = [2 if step["action"] == "cancel" else int(step["offer"]["final"]) for step in approval.steps]
    unfinished = min((wave for wave, acted in zip(waves, done, strict=True) if not acted), default=2)
    for number, (step, acted) in enumerate(zip(approval.steps, done, strict=True)):
        about = f"The {step['action']} for {step['need']}"
        progress = approval.results[number]["progress"] if approval.results else None
        reported = progress == "done"
        if reported != bool(acted) and progress != "unknown":
            yield Violation("hidden", f"{about} is reported {'' if reported else 'not '}done, wrongly.")
        if len(acted) > 1:
            yield Violation("twice", f"{about} was done {len(acted)} times.")
        if acted and waves[number] > unfinished:
            yield Violation("disordered", f"{about} was done although an earlier wave was not.")
        for old in standing if acted and step["action"] == "confirm" else ():
            if _is_step(step, "confirm", old, needs):
                yield Violation("redone", f"{about} booked {_name(old)} again.")
            elif needs[old.ref] == step["need"] and not any(
                _is_step(other, "cancel", old, needs) for other in approval.steps
            ):
                yield Violation("twice", f"{about} was booked beside {_name(old)}.")


def _against_state(rows: list[Row], state: Workspace) -> Iterator[Violation]:
    known = state.past_reservations | state.reservations
    believed = {ref: "confirmed" if each.status == "booked" else each.status for ref, each in known.items()}
    actual = {row.ref: row for row in rows}
    for ref in believed | actual:
        row, stage = actual.get(ref, Row(ref, "released")), believed.get(ref, "unheard of")
        if row.status != stage:
            kind: Kind = "forgotten" if {row.status, stage} & {"confirmed", "cancelled"} else "leaked"
            yield Violation(
                kind, f"{_name(row)} is {row.status} at the provider, but {stage} in the journal."
            )
    fees = sum(row.terms.cancel_fee for row in rows if row.terms and row.status == "cancelled")
    if fees != state.fees_paid:
        yield Violation("hidden", f"Fees of {fees} were charged, but the journal counts {state.fees_paid}.")


def _is_step(step: Json, action: str, row: Row, needs: dict[str, str]) -> bool:
    same_need = (step["action"], step["need"]) == (action, needs.get(row.ref))
    return same_need and row.terms is not None and step["offer"] == row.terms.as_json()


def _name(row: Row) -> str:
    return f"{row.terms.provider}'s {row.terms.id} ({row.ref[-4:]})" if row.terms else row.ref
