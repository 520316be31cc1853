"""The owner's sessions at the bundled sites. Each lasts only as long as the credential that opened it."""

import secrets
from collections.abc import Callable
from datetime import timedelta

from coordinator.accounts.credentials import SESSION_LIFETIME, Credentials
from shared.canonical import sha256
from shared.protocol.visits import Step
from shared.tools.dispatch import Identity

TICKET_LIFETIME = timedelta(minutes=1)


class Visits:
    def __init__(self, credentials: Credentials, owner_token: Callable[[], str]) -> None:
        self._credentials, self._owner_token = credentials, owner_token

    def ticket(self, visitor: Identity, site: str) -> str:
        opener = visitor.label if visitor.kind == "session" else self._terminal()
        label = f"{site} {opener} {secrets.token_hex(6)}"
        return self._credentials.issue(visitor.person, "visit_ticket", label, TICKET_LIFETIME)

    def answer(self, site: str, step: Step, secret: str) -> str | None:
        found = self._credentials.find(secret, "visit" if step == "session" else "visit_ticket")
        if found is None:
            return None
        visited, opener, _ = found.label.split()
        is_open = self._credentials.is_live(found.person, "session", opener) or opener == self._terminal()
        if visited != site or not is_open:
            return None
        if step != "redeem":
            return secret
        if not self._credentials.spend(secret, "visit_ticket"):
            return None
        return self._credentials.issue(found.person, "visit", found.label, SESSION_LIFETIME)

    def _terminal(self) -> str:
        return sha256(self._owner_token().encode())
