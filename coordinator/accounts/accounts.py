"""The people, their credentials and their roles, and whom a credential stands for."""

import secrets
from datetime import timedelta
from urllib.parse import urlencode

from coordinator.accounts.access import Access
from coordinator.accounts.credentials import SESSION_LIFETIME, Credentials, Kind, looks_issued
from coordinator.accounts.people import People
from coordinator.accounts.rate import Rate
from coordinator.accounts.roles import Roles
from coordinator.accounts.visits import Visits
from shared.journal.sql import SqlJournal
from shared.refusal import Refusal
from shared.times import Clock
from shared.tools.dispatch import BROWSER_AGENT, OWNER, Identity, Link

LIFETIMES: dict[Kind, timedelta] = {"link": timedelta(hours=12), "invitation": timedelta(days=7)}
LOCAL_AGENT = "local"
"""The agent of `planpact call` and `planpact mcp`, when they read the data folder."""
# Whoever can read these two can read the signing key beside them, so hashing would hide nothing.
_FOLDER_TOKENS = {
    "owner_token": Identity(OWNER, "terminal", LOCAL_AGENT),
    "local_agent_token": Identity(OWNER, "token", LOCAL_AGENT),
}


class Accounts:
    def __init__(self, journal: SqlJournal, origin: str, clock: Clock) -> None:
        self.people = People(journal, clock)
        self.credentials = Credentials(journal, clock)
        self.roles = Roles(journal)
        self.access = Access(self.roles)
        self.visits = Visits(self.credentials, lambda: self.owner_token)
        for name in _FOLDER_TOKENS:
            journal.secret(name, secrets.token_urlsafe)
        self._journal = journal
        self.oauth_secret = journal.secret("oauth", secrets.token_urlsafe)
        self._origin = origin
        self._rate = Rate(clock)

    @property
    def owner_token(self) -> str:
        return self._journal.secrets()["owner_token"]

    @property
    def agent_token(self) -> str:
        return self._journal.secrets()["local_agent_token"]

    def replace_folder_tokens(self) -> None:
        self._journal.replace_secrets({name: secrets.token_urlsafe() for name in _FOLDER_TOKENS})

    def issue_token(self, person: str, label: str, lifetime: timedelta | None = None) -> str:
        """For an agent of this person's. Journals name the agent by `label`."""
        if label in (LOCAL_AGENT, BROWSER_AGENT):
            raise Refusal("name_taken", f"Journals use {label!r} for another agent.", "Choose another name.")
        return self.credentials.issue(self.people.get(person).name, "token", label, lifetime)

    def issue_link(self, person: str, kind: Kind = "link") -> str:
        ticket = self.credentials.issue(person, kind, secrets.token_hex(6), LIFETIMES[kind])
        return f"{self._origin}/signin?{urlencode({'ticket': ticket})}"

    def bearer(self, token: str) -> Identity | None:
        """Each use counts towards the token's rate limit."""
        given = token.encode(errors="replace")
        stored = self._journal.secrets() if token and not looks_issued(token) else {}
        for name in _FOLDER_TOKENS.keys() & stored.keys():
            if secrets.compare_digest(given, stored[name].encode()):
                self._rate.count(stored[name], is_shared=True)
                return _FOLDER_TOKENS[name]
        if found := self.credentials.find(token, "token"):
            self._rate.count(found)
            return Identity(found.person, "token", found.label)
        return None

    def session(self, secret: str) -> Identity | None:
        found = self.credentials.find(secret, "session")
        return Identity(found.person, "session", found.label) if found else None

    def link(self, ticket: str) -> Link | None:
        found = self.credentials.find(ticket, *LIFETIMES)
        return Link(found.person, found.kind == "invitation") if found else None

    def redeem(self, ticket: str) -> str | None:
        found = self.credentials.spend(ticket, *LIFETIMES)
        if found is None:
            return None
        return self.credentials.issue(found.person, "session", secrets.token_hex(6), SESSION_LIFETIME)
