"""One person's passkeys, the enrolment code and the spent challenges, as a stream of the journal."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from shared.journal.events import Change, Event, Stamp, State
from shared.times import Instant
from shared.tools.dispatch import OWNER


def stream_of(person: str) -> str:
    return "passkeys" if person == OWNER else f"passkeys/{person}"


@dataclass(frozen=True)
class Passkey:
    id: str
    label: str
    public_key: str
    """COSE, in base64url."""
    enrolled_at: datetime
    count: int


@dataclass(frozen=True)
class Code:
    digest: str
    expires_at: datetime
    misses: int = 0


@dataclass
class Keyring(State):
    passkeys: dict[str, Passkey] = field(default_factory=dict)
    code: Code | None = None
    spent: dict[str, datetime] = field(default_factory=dict)
    """Challenges that were answered, until they would have expired anyway."""


class CodeIssued(Event):
    digest: str
    expires_at: Instant

    def apply(self, state: Keyring, stamp: Stamp) -> None:
        state.code = Code(self.digest, self.expires_at)

    def describe(self) -> Change:
        return Change("Issued an enrolment code")


class CodeMissed(Event):
    def apply(self, state: Keyring, stamp: Stamp) -> None:
        assert state.code
        state.code = replace(state.code, misses=state.code.misses + 1)

    def describe(self) -> Change:
        return Change("Gave a wrong enrolment code")


class PasskeyEnrolled(Event):
    id: str
    label: str
    public_key: str
    count: int

    def apply(self, state: Keyring, stamp: Stamp) -> None:
        state.passkeys[self.id] = Passkey(self.id, self.label, self.public_key, stamp.at, self.count)
        state.code = None

    def describe(self) -> Change:
        return Change(f"Enrolled the passkey “{self.label}”")


class PasskeyUsed(Event):
    id: str
    count: int
    action: str
    challenge: str
    expires_at: Instant

    def apply(self, state: Keyring, stamp: Stamp) -> None:
        state.passkeys[self.id] = replace(state.passkeys[self.id], count=self.count)
        state.spent = {challenge: until for challenge, until in state.spent.items() if until > stamp.at}
        state.spent[self.challenge] = self.expires_at

    def describe(self) -> Change:
        return Change(f"Used a passkey for {self.action}")


class PasskeysReset(Event):
    def apply(self, state: Keyring, stamp: Stamp) -> None:
        state.passkeys, state.code = {}, None

    def describe(self) -> Change:
        return Change("Removed every passkey")


KEYRING_EVENTS = (CodeIssued, CodeMissed, PasskeyEnrolled, PasskeyUsed, PasskeysReset)
