"""Finds the bookings of workspaces that a restore has lost whole, and says where none can be found.

Nothing tells a restored database from the original, so each provider is asked once after every start.
"""

from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from pydantic import ValidationError

from coordinator.accounts.keys import JournalKey, ticket
from coordinator.adapters.looks import Looks
from coordinator.adapters.providers.client import ProviderClient, Silence
from coordinator.adapters.providers.directory import Directory
from coordinator.domain.lost import LOSS_EVENTS, BookingFound, CopyNoticed, LossClosed, Losses
from coordinator.domain.workspace import ID_PREFIX, PinnedProvider, Workspace
from shared.journal.entries import Actor
from shared.journal.store import Store
from shared.protocol.bookings import LIST_BOOKINGS, BookingPage, ListedBooking
from shared.protocol.messages import RELEASE_MANDATED
from shared.protocol.signing import Signer
from shared.refusal import Refusal
from shared.tools.dispatch import OWNER

STREAM = "losses"
LOSSES_SECONDS = 60
MAX_PAGES = 2000
PROVIDERS_AT_ONCE = 8
_OVER = ("ended", "cancelled", "released")


class LostBookings:
    def __init__(
        self,
        workspaces: Store[Workspace],
        reconcile: Callable[[Workspace], Workspace],
        directory: Directory,
        client: ProviderClient,
        key: JournalKey,
        looks: Looks,
    ) -> None:
        self._workspaces = workspaces
        self._reconcile = reconcile
        self._directory = directory
        self._client = client
        self._key = key
        self._looks = looks
        self._store = Store(workspaces.journal, Losses, LOSS_EVENTS, workspaces.clock)
        self._answered: set[tuple[str, str]] = set()

    def notices(self) -> dict[int, BookingFound | CopyNoticed]:
        """One that a workspace has since adopted is no longer lost."""
        return {
            number: each
            for number, each in self._store.load(STREAM).open.items()
            if not (isinstance(each, BookingFound) and self._looks.stream_of(each.provider, each.booking.ref))
        }

    def notices_for(self, person: str, providers: Container[str]) -> dict[int, BookingFound | CopyNoticed]:
        """Those about these providers. A lost booking may be anyone's, so only the owner sees it."""
        return {
            number: each
            for number, each in self.notices().items()
            if (
                person == OWNER and each.provider in providers
                if isinstance(each, BookingFound)
                else any(name in providers for name in each.unlisted)
            )
        }

    def close(self, number: int, actor: Actor) -> None:
        closed = [LossClosed(number=number)]
        self._store.change(STREAM, actor, lambda state: closed if number in state.open else [])

    def note_copy(self) -> None:
        """A connector's own ledger is in the data folder, so it is as old as the journal."""
        connected = [each for each in self._directory.connected().values() if each.guarantee != "by_hand"]
        unlisted = [each for each in connected if each.connector or LIST_BOOKINGS not in each.capabilities]
        times = (stream.updated_at for stream in self._workspaces.journal.streams(ID_PREFIX))
        latest = max(times, default=None)
        noticed = CopyNoticed(
            last_entry_at=None if latest is None else datetime.fromtimestamp(latest, UTC),
            unlisted=tuple(each.name for each in unlisted),
            without_look_up=tuple(each.name for each in unlisted if RELEASE_MANDATED in each.capabilities),
        )
        self._store.change(
            STREAM,
            "system",
            lambda state: [noticed] if unlisted and noticed not in state.open.values() else [],
        )

    def tick(self) -> None:
        self.check(again=False)

    def check(self, *, again: bool = True) -> dict[str, str]:
        """Returns the providers that gave no list, each with the cause."""
        able = [e.name for e in self._directory.connected().values() if LIST_BOOKINGS in e.capabilities]
        with ThreadPoolExecutor(PROVIDERS_AT_ONCE, "lost") as pool:
            causes = pool.map(partial(self._ask, again=again), able)
            return {name: cause for name, cause in zip(able, causes, strict=True) if cause}

    def _ask(self, name: str, *, again: bool) -> str | None:
        try:
            provider = self._directory.pin(name, "")
            if again or (name, provider.key) not in self._answered:
                self._find(provider)
                self._answered.add((name, provider.key))
            for number, each in self._store.load(STREAM).open.items():
                booking = each.booking if isinstance(each, BookingFound) and each.provider == name else None
                if booking and self._status(provider, booking) in _OVER:
                    self.close(number, "system")
        except (Silence, Refusal) as error:
            return str(error)
        except ValidationError:
            return "Its list is malformed."
        return None

    def _find(self, provider: PinnedProvider) -> None:
        # The list is read first: a ref is journalled before its first use, so no new booking looks lost.
        raised = self._store.load(STREAM).refs
        unknown = {
            each.ref: each
            for each in list_bookings(self._client, self._key, provider)
            if each.ref not in raised and not self._looks.stream_of(provider.name, each.ref)
        }
        for stream in self._workspaces.journal.streams(ID_PREFIX) if unknown else ():
            with suppress(Refusal):
                if provider.name in (state := self._workspaces.load(stream.id)).providers:
                    state = self._reconcile(state)
                    on_word = (ref for ref, each in state.past_reservations.items() if each.on_word)
                    for ref in (*state.reservations, *on_word):  # One that it has closed is lost too.
                        unknown.pop(ref, None)
            if not unknown:
                return
        found = [
            BookingFound(provider=provider.name, booking=each, is_in_doubt=status == "pending")
            for each in unknown.values()
            if (status := self._status(provider, each)) not in _OVER
        ]
        self._store.change(STREAM, "system", lambda s: [e for e in found if e.booking.ref not in s.refs])

    def _status(self, provider: PinnedProvider, booking: ListedBooking) -> str | None:
        if booking.terms and booking.terms.end and booking.terms.end < self._workspaces.clock():
            return "ended"
        return self._client.call("", provider, "get_status", {"ref": booking.ref}).answer.status


def list_bookings(client: ProviderClient, key: Signer, provider: PinnedProvider) -> Iterator[ListedBooking]:
    after: int | None = 0
    for _ in range(MAX_PAGES):
        admitted = ticket(key, "list", provider.audience, timedelta(minutes=2))
        verified = client.call("", provider, "list_bookings", {"ticket": admitted, "after": after})
        if verified.refusal:
            raise Silence(verified.refusal.message)
        page = BookingPage.model_validate(verified.data)
        yield from page.bookings
        if (after := page.next_after) is None:
            return
    raise Silence(f"{provider.title} lists too many bookings.")
