"""A person's decision on one exact thing: requested once, answered once, used once."""

import secrets
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from shared.journal.events import Change, Event, Stamp, State
from shared.models import Json
from shared.refusal import Refusal
from shared.times import Instant

LIFETIME = timedelta(minutes=15)
How = Literal["page", "terminal", "passkey", "scripted"]
Ending = Literal["rejected", "revoked", "void", "expired"]


@dataclass(frozen=True)
class Approval:
    id: str
    subject: str
    fingerprint: str
    expires_at: datetime
    status: Literal["open", "granted", "used"] | Ending = "open"
    how: How | None = None
    reason: str = ""
    all_or_nothing: bool = False
    by: str | None = None
    """The person who granted it."""

    @property
    def is_pending(self) -> bool:
        return self.status in ("open", "granted")


@dataclass
class Approving(State):
    """State with at most one request or approval at a time: the latest."""

    approval: Approval | None = None
    last_granted: str | None = None

    @property
    def pending(self) -> Approval | None:
        return self.approval if self.approval and self.approval.is_pending else None

    def has_ended(self, fingerprint: str, status: Literal["used"] | Ending) -> bool:
        """Whether the latest request had this fingerprint and ended so. A repeated answer finds that."""
        latest = self.approval
        return latest is not None and (latest.fingerprint, latest.status) == (fingerprint, status)

    def wake_at(self) -> datetime | None:
        return self.pending.expires_at if self.pending else None


class ApprovalRequested(Event):
    approval: str
    subject: str
    fingerprint: str
    expires_at: Instant

    def apply(self, state: Approving, stamp: Stamp) -> None:
        state.approval = Approval(self.approval, self.subject, self.fingerprint, self.expires_at)

    def describe(self) -> Change:
        return Change(f"Asked for approval of {self.subject} (fingerprint {self.fingerprint[:12]})")


class ApprovalGranted(Event):
    approval: str
    fingerprint: str
    how: How
    expires_at: Instant
    proof: Json | None = None
    all_or_nothing: bool = False
    """It also covers taking back what was done, if the rest cannot be."""

    def apply(self, state: Approving, stamp: Stamp) -> None:
        assert state.approval
        state.approval = replace(
            state.approval,
            status="granted",
            how=self.how,
            by=stamp.names.person,
            expires_at=self.expires_at,
            all_or_nothing=self.all_or_nothing,
        )
        state.last_granted = self.approval

    def describe(self) -> Change:
        scope = ", all or nothing" if self.all_or_nothing else ""
        return Change(f"Approved fingerprint {self.fingerprint[:12]} ({self.how}){scope}", "open", "granted")


class ApprovalUsed(Event):
    approval: str

    def apply(self, state: Approving, stamp: Stamp) -> None:
        assert state.approval
        state.approval = replace(state.approval, status="used")

    def describe(self) -> Change:
        return Change("Used the approval", "granted", "used")


class ApprovalEnded(Event):
    approval: str
    ending: Ending
    reason: str = ""

    def apply(self, state: Approving, stamp: Stamp) -> None:
        assert state.approval
        state.approval = replace(state.approval, status=self.ending, reason=self.reason)

    def describe(self) -> Change:
        return Change(
            f"Approval {self.ending}" + (f": {self.reason}" if self.reason else ""), after=self.ending
        )


APPROVAL_EVENTS = (ApprovalRequested, ApprovalGranted, ApprovalUsed, ApprovalEnded)


def request(state: Approving, subject: str, fingerprint: str, now: datetime, why: str = "") -> list[Event]:
    """Open one request however often it is asked for. A different one voids the one before."""
    pending = state.pending
    if pending and (pending.subject, pending.fingerprint) == (subject, fingerprint):
        return []
    opened = ApprovalRequested(
        approval=secrets.token_hex(12), subject=subject, fingerprint=fingerprint, expires_at=now + LIFETIME
    )
    return [*void(state, why or f"approval of {subject} was requested instead"), opened]


def answerable(state: Approving, fingerprint: str, now: datetime) -> Approval:
    """The pending approval that `fingerprint` names, or the reason why there is none."""
    approval = state.approval
    fix = "Review what is waiting now, or ask for approval again."
    if approval is None:
        raise Refusal("no_request", "Nothing is waiting for approval.", fix)
    if approval.fingerprint != fingerprint:
        raise Refusal("wrong_fingerprint", "That fingerprint is not the one that awaits approval.", fix)
    if not approval.is_pending or approval.expires_at <= now:
        status = "expired" if approval.is_pending else approval.status
        cause = f": {approval.reason}" if approval.reason else ""
        raise Refusal("request_closed", f"That request is {status}{cause}.", fix)
    return approval


def grant(
    state: Approving,
    fingerprint: str,
    how: How,
    now: datetime,
    proof: Json | None = None,
    *,
    all_or_nothing: bool = False,
) -> list[Event]:
    approval = answerable(state, fingerprint, now)
    if approval.status == "granted" and approval.all_or_nothing != all_or_nothing:
        scope = "and" if approval.all_or_nothing else "but not"
        message = f"That request is already approved, {scope} as all or nothing."
        raise Refusal("already_approved", message, "To choose otherwise, revoke it and ask again.")
    if approval.status == "granted":
        return []
    expiry = now + LIFETIME
    return [
        ApprovalGranted(
            approval=approval.id,
            fingerprint=fingerprint,
            how=how,
            expires_at=expiry,
            proof=proof,
            all_or_nothing=all_or_nothing,
        )
    ]


def grant_and_use(state: Approving, fingerprint: str, how: How, now: datetime) -> list[Event]:
    """For a decision that is carried out in the very append that records it."""
    approval = answerable(state, fingerprint, now)
    return [*grant(state, fingerprint, how, now), ApprovalUsed(approval=approval.id)]


def reject(state: Approving, fingerprint: str, reason: str, now: datetime) -> list[Event]:
    approval = answerable(state, fingerprint, now)
    if approval.status == "granted":
        raise Refusal("already_approved", "That request has been approved.", "Revoke the approval instead.")
    return [ApprovalEnded(approval=approval.id, ending="rejected", reason=reason)]


def void(state: Approving, reason: str) -> list[Event]:
    return [ApprovalEnded(approval=state.pending.id, ending="void", reason=reason)] if state.pending else []


def expire(state: Approving, now: datetime) -> list[Event]:
    pending = state.pending
    return (
        [ApprovalEnded(approval=pending.id, ending="expired")]
        if pending and pending.expires_at <= now
        else []
    )
