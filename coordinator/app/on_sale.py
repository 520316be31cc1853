"""What each provider sells, in brief, for whoever is about to write a plan."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, TypeVar

from pydantic import ValidationError

from coordinator.adapters.providers.client import ProviderClient, Silence
from coordinator.adapters.providers.directory import Directory
from coordinator.adapters.providers.lanes import Lanes
from coordinator.adapters.providers.simulations import Simulations
from coordinator.domain.workspace import PinnedProvider, Workspace
from shared.models import Json, Model, describe_errors
from shared.protocol.messages import MAX_PAGE, DetailsSchema, OfferPage
from shared.protocol.offers import Listing
from shared.protocol.summary import MAX_ITEMS, OFFER_SUMMARY, OfferSummary, summarise
from shared.refusal import Refusal

WAIT_FOR_ALL_SECONDS = 2
WAIT_FOR_NAMED_SECONDS = 20
KEEP_LATE_ANSWER_SECONDS = 60
SAMPLED_PAGES = 5
M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Supplier:
    name: str
    is_real: bool
    status: Literal["up", "down", "slow"]
    """`slow` has neither answered nor failed yet."""
    title: str = ""
    sells: OfferSummary | None = None
    is_sample: bool = False
    """`sells` comes from the first pages of a search, which names no items."""
    details: DetailsSchema | None = None
    trouble: str = ""


class _Asked(NamedTuple):
    at: float
    answer: Future[Supplier]


def public_sandbox(today: date) -> str:
    """Where a simulation is asked what it sells, when no workspace is asking."""
    return f"public-{today}"


class OnSale:
    def __init__(
        self, directory: Directory, simulations: Simulations, client: ProviderClient, lanes: Lanes
    ) -> None:
        self._directory = directory
        self._simulations = simulations
        self._client = client
        self._lanes = lanes
        # A question outlives its caller's wait, so a hung provider is asked, and waited for, only once.
        self._unread: dict[tuple[str, str], _Asked] = {}
        self._lock = threading.Lock()

    def suppliers(self, today: date, names: Sequence[str] = ()) -> list[Supplier]:
        """The named providers, or all. Simulations answer as of `today`."""
        return self._gather(names, today, {})

    def suppliers_for(self, state: Workspace, names: Sequence[str] = ()) -> list[Supplier]:
        """The same, from the sandboxes that a workspace already has."""
        sandboxes = {name: each.sandbox for name, each in state.providers.items() if each.sandbox}
        return self._gather(names, state.scenario.today, sandboxes)

    def items(self, state: Workspace, names: Sequence[str]) -> list[str]:
        """Empty unless each of these providers lists all of its items."""
        lists = [each.sells.items if each.sells else () for each in self.suppliers_for(state, names)]
        is_whole = all(0 < len(items) < MAX_ITEMS for items in lists)
        return [item for items in lists for item in items] if is_whole else []

    def _gather(self, names: Sequence[str], today: date, sandboxes: dict[str, str]) -> list[Supplier]:
        known, real = self._directory.sites(), self._directory.connected()
        if unknown := [name for name in names if name not in known]:
            fix = f"Use one of: {', '.join(known)}."
            raise Refusal("unknown_provider", f"No provider named {unknown[0]!r} is connected.", fix)
        keys = [(name, sandboxes.get(name, public_sandbox(today))) for name in dict.fromkeys(names or known)]
        asked = {key: self._ask(*key, today) for key in keys}
        seconds = WAIT_FOR_NAMED_SECONDS if names else WAIT_FOR_ALL_SECONDS
        found = []
        for (name, sandbox), (at, answer) in asked.items():
            if wait([answer], max(0, at + seconds - time.monotonic())).done:
                with self._lock:
                    self._unread.pop((name, sandbox), None)
                found.append(answer.result())
            else:
                found.append(Supplier(name, name in real, "slow", trouble="It has not answered yet."))
        return found

    def _ask(self, name: str, sandbox: str, today: date) -> _Asked:
        now = time.monotonic()
        with self._lock:
            self._unread = {
                key: each
                for key, each in self._unread.items()
                if not each.answer.done() or now - each.at < KEEP_LATE_ANSWER_SECONDS
            }
            if (name, sandbox) not in self._unread:
                answer = self._lanes(name).submit(self._supplier, name, sandbox, today)
                self._unread[name, sandbox] = _Asked(now, answer)
            return self._unread[name, sandbox]

    def _supplier(self, name: str, sandbox: str, today: date) -> Supplier:
        is_real = name in self._directory.connected()
        try:
            pinned = self._directory.pin(name, sandbox)
            if pinned.sandbox:
                self._simulations.control(pinned, "seed", {"today": today.isoformat()})
            is_sample = OFFER_SUMMARY not in self._directory.manifest(name).capabilities
            sells = (
                self._sample(pinned) if is_sample else self._call(pinned, "describe_offers", {}, OfferSummary)
            )
        except (Refusal, Silence) as error:
            return Supplier(name, is_real, "down", trouble=str(error))
        except ValidationError as error:
            return Supplier(name, is_real, "down", trouble=f"It sent faulty data: {describe_errors(error)}")
        return Supplier(name, is_real, "up", pinned.title, sells, is_sample, pinned.details)

    def _sample(self, pinned: PinnedProvider) -> OfferSummary:
        listings: list[Listing] = []
        arguments: Json = {"limit": MAX_PAGE}
        for _ in range(SAMPLED_PAGES):
            page = self._call(pinned, "search_offers", arguments, OfferPage)
            listings += page.offers
            if page.next_offset is None:
                break
            arguments = arguments | {"offset": page.next_offset}
        return summarise([each.terms for each in listings], (each.available for each in listings))

    def _call(self, pinned: PinnedProvider, tool: str, arguments: Json, model: type[M]) -> M:
        verified = self._client.call("", pinned, tool, arguments)
        if verified.refusal:
            raise Silence(f"{pinned.title} refused to say: {verified.refusal.message}")
        return model.model_validate(verified.data)
