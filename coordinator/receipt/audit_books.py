"""The audit's own books: each request and each ref, as approvals, mandates and signed answers tell them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from coordinator.domain.plan import Plan
from coordinator.domain.spending import Limit
from shared.protocol.messages import Action, Answer, Mandate


class StepKey(NamedTuple):
    action: Action
    need: str
    booking: int | None


class FirstApproval(NamedTuple):
    person: str | None
    all_or_nothing: bool
    passkey: str | None


@dataclass
class Request:
    id: str
    fingerprint: str
    expires_at: datetime
    status: str = "open"
    plan: Plan | None = None
    terms: dict[StepKey, tuple[str, str, int]] = field(default_factory=dict)
    """Each step's provider, terms hash and fee."""
    details: dict[StepKey, str] = field(default_factory=dict)
    """The digest of those that a step sends, if it sends any."""
    done: dict[StepKey, str] = field(default_factory=dict)
    """The ref that carried out each step."""
    all_or_nothing: bool = False
    vouched_until: datetime | None = None
    """Until when it may move a real provider. A click on a step by hand renews it only for the others."""
    limit: Limit | None = None
    first: FirstApproval | None = None
    books_until: datetime | None = None
    """Set if it took two people, since neither can renew that alone."""
    reported: int = 0
    """How many of its steps had been reported when its rollback began."""


@dataclass
class RefAccount:
    signed_hash: str
    """Of its terms, as its provider last signed them."""
    shown_hash: str
    """Of the last terms that the entries give in full, which are those that the person can be shown."""
    awaits: Mandate | None = None
    """The mandate whose outcome its provider has yet to sign. A cancellation with none is a withdrawal."""
    token: str | None = None
    word: bool | None = None
    """Whether the person says that it is booked, while its provider has not."""
    is_closed: bool = False
    was_booked: bool = False
    is_disowned: bool = False
    """Its provider signed it as booked, and has since signed that it knows of no booking."""

    @property
    def is_over(self) -> bool:
        return self.is_closed or self.word is False

    def mandated(self, mandate: Mandate, token: str) -> None:
        self.awaits, self.token, self.word = mandate, token, None

    def answered(self, answer: Answer, *, has_terms: bool) -> None:
        if answer.status != "pending":
            self.is_disowned = answer.status in ("none", "held", "expired") and self.was_booked
        self.was_booked |= answer.status == "confirmed"
        if answer.status in ("cancelled", "released"):
            self.awaits, self.word, self.is_closed = None, None, True
        elif answer.status == "confirmed":
            self.signed_hash = answer.terms_hash or self.signed_hash
            self.shown_hash = self.signed_hash if has_terms else self.shown_hash
            # A cancel can still land until its mandate expires.
            if not (self.awaits and self.awaits.action == "cancel" and answer.at < self.awaits.expires_at):
                self.awaits, self.word = None, None
