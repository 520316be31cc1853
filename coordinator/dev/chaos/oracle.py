"""Judges a settled workspace by the providers' own records.

It reads the journal as plain JSON and reuses none of the domain's reasoning, so that it cannot share a
mistake with it. The workspace's state is only the claim under test.
"""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from coordinator.dev.chaos.deeds import Deeds
from coordinator.dev.chaos.evidence import Kind, Outside, Row, Violation, name_of
from coordinator.dev.chaos.story import Story
from coordinator.domain.workspace import Workspace
from providers.kit.ledger import all_reservations
from shared.journal.entries import Entry
from shared.sqlite import Sqlite

__all__ = ["Kind", "Row", "Violation", "judge", "ledger_rows"]


def ledger_rows(db: Sqlite, sandbox: str | None, now: datetime) -> list[Row]:
    return [row for _, _, row in all_reservations(db, now, sandbox)]


def judge(
    rows: list[Row],
    entries: Iterable[Entry],
    approved: Collection[str],
    state: Workspace,
    outside: Outside | None = None,
) -> list[Violation]:
    """`approved` holds the fingerprints that the person really said yes to. `entries` are all that were
    ever written, in that order, with those that a restore lost."""
    outside = outside or Outside()
    story = Story(entries, approved, outside.all_or_nothing)
    return [
        *Deeds(rows, story, outside).violations(),
        *_against_state(rows, state, story, outside),
        *_against_fees(rows, state, story, outside),
        *_unraised(rows, state, story, outside),
    ]


def _against_state(rows: list[Row], state: Workspace, story: Story, outside: Outside) -> Iterator[Violation]:
    known = state.past_reservations | state.reservations
    believed = {ref: "confirmed" if each.status == "booked" else each.status for ref, each in known.items()}
    actual = {row.ref: row for row in rows}
    for ref in believed | actual:
        row, stage = actual.get(ref, Row(ref, "released")), believed.get(ref, "unheard of")
        if row.status == stage == "confirmed" and row.terms != known[ref].offer:
            yield Violation("stale", f"{name_of(row)} is booked on other terms than the journal's.")
        if ref in known and known[ref].on_word:
            yield Violation("stale", f"{name_of(row)} is still only the person's word.")
        # What the person wrongly called booked may end as withdrawn, and a deleted booking leaves no trace.
        is_gone = {row.status, stage} <= {"cancelled", "released", "unheard of"}
        if row.status == stage or (is_gone and ref in outside.deleted):
            continue
        # If a business withdraws a booking before the kit has seen it land, the kit takes that as a no.
        if (
            stage in ("released", "unheard of")
            and ref in outside.withdrawn.keys() & outside.behind_kit - story.confirmed
        ):
            continue
        if is_gone and row.status == "released" and ref in story.worded:
            continue
        if {row.status, stage} & {"confirmed", "cancelled"}:
            kind: Kind = "stale" if ref in outside.withdrawn else "forgotten"
        elif ref not in known and ref in story.needs:
            continue  # A restore lost the ref, and it booked nothing. A hold of it lapses by itself.
        else:
            kind = "leaked"
        yield Violation(kind, f"{name_of(row)} is {row.status} at the provider, but {stage} in the journal.")


def _against_fees(rows: list[Row], state: Workspace, story: Story, outside: Outside) -> Iterator[Violation]:
    least = most = sum(row.fee or 0 for row in rows if row.status == "cancelled")
    # `find` names no fee, so the kit cannot tell a business's withdrawal from a cancel that was under way.
    # There, and where a restore has lost the cancel, the approved fee is counted: too much, never too little.
    unsigned = (outside.withdrawn.keys() & outside.behind_kit) | outside.cancels_lost
    for row in rows:
        if row.ref in unsigned:
            most += max(story.approved_fees.get(row.ref, 0) - (row.fee or 0), 0)
    if not least <= state.fees_paid <= most:
        yield Violation("hidden", f"Fees of {least} were charged, but the journal counts {state.fees_paid}.")


def _unraised(rows: list[Row], state: Workspace, story: Story, outside: Outside) -> Iterator[Violation]:
    standing = {row.ref for row in rows if row.status == "confirmed"}
    for ref, said_booked in story.unchallenged.items():
        if said_booked != (ref in standing) and ref not in outside.withdrawn:
            yield Violation("unraised", f"{ref[-4:]} was wrongly settled by hand, and nobody was told.")
    if outside.struck_last and state.phase != "partial":
        yield Violation(
            "unraised", f"A provider withdrew or changed a booking, yet the plan is {state.phase}."
        )
