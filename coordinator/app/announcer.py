"""Tells webhooks and people the news, at least once. It trails the journal, so no commit waits for it."""

import logging
import secrets
from base64 import b64encode
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from datetime import UTC, datetime
from functools import cache
from typing import Final

from coordinator.accounts.roles import Roles
from coordinator.adapters import senders
from coordinator.adapters.outbox import Address, Delivery, Outbox
from coordinator.adapters.own_mail import OwnMail
from coordinator.domain.events.people import WorkspaceShared
from coordinator.domain.news import News, news_of
from coordinator.domain.workspace import ID_PREFIX, Workspace
from coordinator.wording.notifications import NOTIFICATIONS
from shared.journal.store import Store
from shared.refusal import Refusal

ANNOUNCE_SECONDS = 0.5
CLAIM_SECONDS = 30
LONGEST_WAIT_SECONDS = 3600
MOST_ADDRESSES = 5000
WEBHOOKS: Final = None
"""In place of a person."""
log = logging.getLogger(__name__)


class Announcer:
    def __init__(
        self,
        store: Store[Workspace],
        outbox: Outbox,
        roles: Roles,
        page: Callable[[str], str],
        pool: Executor,
    ) -> None:
        self.outbox = outbox
        self.own_mail = OwnMail(store.journal, outbox, store.clock)
        self._store = store
        self._roles = roles
        self._page = page
        self._pool = pool
        self._sending: dict[str, Future[None]] = {}

    def add_webhook(self, url: str) -> Address:
        return self._add(WEBHOOKS, url, f"whsec_{b64encode(secrets.token_bytes(32)).decode()}")

    def add_notification(self, person: str, url: str) -> Address:
        senders.notifier(url)
        return self._add(person, url, "")

    def _add(self, person: str | None, url: str, secret: str) -> Address:
        """Adding one twice gives the first, so that a repeat doubles no message."""
        known = self.outbox.addresses()
        if same := next((each for each in known if (each.person, each.url) == (person, url)), None):
            return same
        if len(known) >= MOST_ADDRESSES:
            raise Refusal("too_many", f"There can be {MOST_ADDRESSES:,} addresses.", "Remove some first.")
        address = Address(f"to-{secrets.token_hex(4)}", person, url, secret, self._now())
        self.outbox.add(address)
        return address

    def tick(self) -> None:
        if not (addresses := self.outbox.addresses()):
            return
        for workspace, after in self.outbox.unread(ID_PREFIX, addresses[0].created_at):
            try:
                state = self._store.load(workspace)
                if state.version > after:
                    self.outbox.queue(workspace, after, state.version, list(self._deliveries(state, after)))
            except Exception:
                log.exception("%s cannot be read, so its news must wait.", workspace)
        self._sending = {name: future for name, future in self._sending.items() if not future.done()}
        due = self.outbox.due(self._now()) - self._sending.keys()
        for address in addresses:
            if address.id in due:
                self._sending[address.id] = self._pool.submit(self._drain, address)

    def _deliveries(self, state: Workspace, after: int) -> Iterator[Delivery]:
        # Read again, since one may have been added between the tick's start and these entries.
        addresses = cache(self.outbox.addresses)
        asked: set[str | None] = set()
        told: set[str | None]
        for entry in self._store.journal.read(state.id, after, state.version - after):
            stamp, event = self._store.decode(entry)
            if news := news_of(state, stamp.seq, event):
                told = {WEBHOOKS, *self._concerned(state.id, news)}
                asked |= told if news == "approval_requested" else set()
            elif isinstance(event, WorkspaceShared) and event.role == "approver" and _is_asking(state):
                news, told = "approval_requested", {event.person}  # They came after the request.
                told -= asked
            else:
                continue
            at = stamp.at.timestamp()
            for each in addresses():
                if each.created_at <= at and each.person in told:
                    yield Delivery(each.id, f"msg_{entry.hash[:32]}", state.id, stamp.seq, news, at)

    def _concerned(self, workspace: str, news: News) -> set[str]:
        if news not in NOTIFICATIONS:
            return set()
        told = ("holder", "approver") if news == "approval_requested" else ("holder",)
        return {person for person, role in self._roles.at(workspace).items() if role in told}

    def _drain(self, address: Address) -> None:
        """Stops at a failure, so an address that is down gets one try a tick."""
        try:
            while each := self.outbox.claim(address.id, self._now(), self._now() + CLAIM_SECONDS):
                try:
                    self._send(address, each)
                except senders.NotDelivered as failure:
                    wait = min(2**each.attempts, LONGEST_WAIT_SECONDS)
                    self.outbox.postpone(each, self._now() + wait, str(failure))
                    log.warning(
                        "%s: %s did not reach %s: %s.", each.workspace, each.news, address.id, failure
                    )
                    return
                self.outbox.finish(each)
        except Exception:
            log.exception("Delivering to %s failed, and will be tried again.", address.id)

    def _send(self, address: Address, delivery: Delivery) -> None:
        page = self._page(delivery.workspace)
        if address.person is WEBHOOKS:
            payload = {
                "type": delivery.news,
                "timestamp": datetime.fromtimestamp(delivery.happened_at, UTC).isoformat(),
                "data": {"workspace_id": delivery.workspace, "version": delivery.seq, "page": page},
            }
            senders.send_webhook(address.url, address.secret, delivery.id, self._store.clock(), payload)
        elif delivery.news != "approval_requested" or _is_asking(self._store.load(delivery.workspace)):
            title = NOTIFICATIONS[delivery.news]
            senders.send_notification(address.url, title, f"{title}: {page}")

    def _now(self) -> float:
        return self._store.clock().timestamp()


def _is_asking(state: Workspace) -> bool:
    return state.pending is not None and state.pending.status == "open"
