"""Email that people set up for themselves. The owner names the server; they name only the recipient."""

import re
import secrets
from urllib.parse import quote

from coordinator.adapters import senders
from coordinator.adapters.outbox import Address, Outbox
from shared.journal.entries import Journal
from shared.refusal import Refusal
from shared.times import Clock

_SERVER = "members_mail"
_EMAIL = re.compile(r"\w[\w.+'-]*@[a-z0-9-]+(\.[a-z0-9-]+)+", re.ASCII | re.IGNORECASE)


class OwnMail:
    def __init__(self, journal: Journal, outbox: Outbox, clock: Clock) -> None:
        self._journal, self._outbox, self._clock = journal, outbox, clock

    @property
    def server(self) -> str | None:
        return self._journal.secrets().get(_SERVER) or None

    def set_server(self, url: str | None) -> None:
        """The addresses that were given move to the new server, or go with the old one."""
        if url is not None:
            _check_server(url)
        self._journal.replace_secrets({_SERVER: url or ""})
        for each in self._chosen():
            if url:
                self._outbox.redirect(each.id, _addressed(url, each.secret))
            else:
                self._outbox.remove(each.id)

    def of(self, person: str) -> str:
        return next((each.secret for each in self._chosen() if each.person == person), "")

    def choose(self, person: str, email: str) -> None:
        """One address a person. An empty one stops their mail."""
        if email == self.of(person):
            return
        former = [each.id for each in self._chosen() if each.person == person]
        if email:
            if self.server is None:
                fix = "Ask the owner to run `planpact notify --anyone URL`."
                raise Refusal("forbidden", "The owner has named no mail server.", fix)
            url = _addressed(self.server, email)
            if not _EMAIL.fullmatch(email) or senders.recipients(url) != [email]:
                raise Refusal(
                    "invalid_input", "That is not one email address.", "Give one like asha@example.com."
                )
            self._outbox.add(
                Address(f"to-{secrets.token_hex(4)}", person, url, email, self._clock().timestamp())
            )
        for each in former:
            self._outbox.remove(each)

    def _chosen(self) -> list[Address]:
        return [each for each in self._outbox.addresses() if each.person and each.secret]


def _check_server(url: str) -> None:
    sample = "someone@example.com"
    is_mail = url.startswith(("mailto://", "mailtos://"))
    if not is_mail or senders.recipients(_addressed(url, sample)) != [sample] or _names_recipient(url):
        fix = "Give one such as mailtos://user:password@example.com, with no `to`, `cc` or `bcc`."
        raise Refusal("invalid_input", "That is not a mail server's URL without a recipient.", fix)


def _names_recipient(url: str) -> bool:
    return re.search(r"[?&;](to|cc|bcc)=", url, re.IGNORECASE) is not None


def _addressed(server: str, email: str) -> str:
    return f"{server}{'&' if '?' in server else '?'}to={quote(email, safe='')}"
