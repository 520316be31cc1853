"""The audit's own account of one ref, kept from mandates and signed answers alone."""

from dataclasses import dataclass

from shared.protocol.messages import Answer, Mandate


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

    @property
    def is_over(self) -> bool:
        return self.is_closed or self.word is False

    def mandated(self, mandate: Mandate, token: str) -> None:
        self.awaits, self.token, self.word = mandate, token, None

    def answered(self, answer: Answer, *, has_terms: bool) -> None:
        if answer.status in ("cancelled", "released"):
            self.awaits, self.word, self.is_closed = None, None, True
        elif answer.status == "confirmed":
            self.signed_hash = answer.terms_hash or self.signed_hash
            self.shown_hash = self.signed_hash if has_terms else self.shown_hash
            # A cancel can still land until its mandate expires.
            if not (self.awaits and self.awaits.action == "cancel" and answer.at < self.awaits.expires_at):
                self.awaits, self.word = None, None
