"""Calls to the provider under test, verified exactly as the coordinator verifies them."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from typing import Any

from coordinator.accounts.keys import ticket
from coordinator.adapters.providers.batch_lines import LineReader, batch_request
from coordinator.adapters.providers.client import ProviderClient, Silence, Verified, verify, with_nonce
from coordinator.adapters.providers.connectors import credentials
from coordinator.adapters.providers.directory import ProviderConnected
from coordinator.app.lost_bookings import list_bookings
from coordinator.domain.workspace import PinnedProvider
from planpact.http import Unreachable, fetch
from shared.canonical import digest
from shared.models import Json, parse_json
from shared.protocol.batch import BatchLine
from shared.protocol.bookings import ListedBooking
from shared.protocol.messages import (
    CANCEL_TERMS,
    KEY_AUDIENCE,
    MAX_PAGE,
    MAX_REPLY_BYTES,
    Action,
    Details,
    Mandate,
    OfferPage,
    RefStatus,
)
from shared.protocol.offers import Listing, Offer
from shared.protocol.signing import Signer
from shared.protocol.site_config import read_manifest
from shared.refusal import Refusal
from shared.times import real_clock

TIMEOUT_SECONDS = 4
SETTLE_SECONDS = 60
MAX_PAGES = 10
LIFETIME = timedelta(minutes=2)
_SAMPLES = {"phone": "+12025550100"}


class Nonconformity(Exception):
    """The provider did what the protocol forbids."""


class NotTested(Exception):
    """The check cannot run against this provider, for the reason given."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Nonconformity(otherwise)


class Probe:
    def __init__(self, url: str, key: Signer, connected: Mapping[str, ProviderConnected]) -> None:
        """`key` is the coordinator's. A simulation is tested in a scratch sandbox."""
        self._is_connector = any(each.connector and each.address == url for each in connected.values())
        self._key = key
        self.manifest = manifest = read_manifest(url, self._credentials())
        known = connected.get(manifest.name)
        if known and url not in (known.url, known.address):
            message = (
                f"{url} calls itself {manifest.name!r}, which is a provider connected at another address."
            )
            raise Refusal("name_taken", message, "Give this one another name, or test the connected address.")
        self.provider = PinnedProvider(
            name=manifest.name,
            guarantee=manifest.guarantee,
            title=manifest.title,
            key=manifest.key,
            sandbox=None,
            capabilities=manifest.capabilities,
        )
        self.refs: list[str] = []
        self._epochs: dict[str, str | None] = {}
        self._base = url
        self._today = real_clock().replace(hour=0, minute=0, second=0, microsecond=0)
        self._client = ProviderClient(lambda provider, tool, sent: self.request(f"/tools/{tool}", sent))
        if self._lacks_root_tools():
            self._enter_sandbox()
        is_bound = KEY_AUDIENCE in manifest.capabilities
        # A bare name is good at every protocol 1 site that bears it, so the owner must have said whose it is.
        self.may_sign = bool(is_bound or self.provider.sandbox or (known and known.key == manifest.key))
        asked = manifest.details.properties if manifest.details else {}
        self.details = {
            name: "check@example.org" if field.format else _SAMPLES.get(name, "Planpact check")
            for name, field in asked.items()
            if manifest.details and (name in manifest.details.required or name == "name")
        }

    def terms_time(self) -> datetime:
        """The moment by which the provider reads fees. A sandbox stays at the start of its today."""
        return self._today if self.provider.sandbox else real_clock()

    def _credentials(self) -> dict[str, str] | None:
        return credentials(self._key) if self._is_connector else None

    def _lacks_root_tools(self) -> bool:
        try:
            listing = fetch(self._base + "/tools", seconds=TIMEOUT_SECONDS, max_bytes=MAX_REPLY_BYTES)
        except Unreachable:
            return False  # The check of the tool list reports it.
        return listing.status == 404

    def _enter_sandbox(self) -> None:
        root, sandbox = self._base, f"check-{secrets.token_hex(6)}"
        self._base = f"{root}/s/{sandbox}"
        try:
            self.control("seed", {"today": self._today.date().isoformat()})
        except (Silence, Nonconformity):
            message = f"{root} has no /tools, and does not let this coordinator seed a sandbox."
            fix = "Serve GET /tools. For a simulation, give the data folder of the coordinator it trusts."
            raise Refusal("not_a_provider", message, fix) from None
        self.provider = self.provider.model_copy(update={"sandbox": sandbox})

    def request(self, path: str, body: Json | None = None, headers: dict[str, str] | None = None) -> Any:
        headers = headers or self._credentials()
        try:
            response = fetch(
                self._base + path, body, seconds=TIMEOUT_SECONDS, max_bytes=MAX_REPLY_BYTES, headers=headers
            )
            if response.status == 429 or response.status >= 500:
                raise Silence(f"{path} answered HTTP {response.status}.", response.retry_after)
            return parse_json(response.body)
        except Unreachable as error:
            raise Silence(f"{path} did not answer: {error}.") from error
        except Refusal as error:
            raise Silence(f"{path} sent an answer that is not JSON.") from error

    def control(self, name: str, body: Json) -> None:
        token = ticket(self._key, "control", self.provider.name, LIFETIME)
        envelope = self.request(f"/control/{name}", body, {"Authorization": f"Bearer {token}"})
        expect(isinstance(envelope, dict) and envelope.get("ok"), f"The control {name} was refused.")

    def call(self, tool: str, **arguments: object) -> Verified:
        return self._client.call("", self.provider, tool, arguments)

    def batch(self, *calls: tuple[str, Json]) -> list[Verified]:
        """One try, so that calls made alone afterwards cannot cover for a batch that does not work."""
        asked = [(tool, with_nonce(arguments)) for tool, arguments in calls]
        lines: list[BatchLine] = []
        limits: Json = {"seconds": TIMEOUT_SECONDS * len(calls), "max_bytes": MAX_REPLY_BYTES}
        try:
            reader, headers = LineReader(lines.append), self._credentials()
            fetch(f"{self._base}/tools", batch_request(asked), headers=headers, on_piece=reader, **limits)
        except Unreachable as error:
            raise Silence(f"POST /tools did not answer: {error}.") from error
        lines.sort(key=lambda line: line.call)
        places = [line.call for line in lines]
        expect(places == list(range(len(calls))), f"A batch of {len(calls)} calls got lines for {places}.")
        return [verify(self.provider, *asked[line.call], line.envelope, "http", 1) for line in lines]

    def search(self, limit: int = MAX_PAGE, pages: int = MAX_PAGES, **query: object) -> list[Listing]:
        listings: list[Listing] = []
        offset: int | None = 0
        for _ in range(pages):
            found = self.call("search_offers", query=query, limit=limit, offset=offset)
            expect(not found.refusal, f"search_offers was refused: {found.answer.refusal}.")
            page = OfferPage.model_validate(found.data)
            expect(len(page.offers) <= limit, f"A page with limit {limit} held {len(page.offers)} offers.")
            listings += page.offers
            if (offset := page.next_offset) is None:
                break
        return listings

    def available(self, offer: Offer) -> int:
        return next((each.available for each in self.search() if each.terms.id == offer.id), 0)

    def new_ref(self) -> str:
        self.refs.append(secrets.token_urlsafe(18))
        return self.refs[-1]

    def hold(self, offer: Offer) -> tuple[str, Verified]:
        ref = self.new_ref()
        held = self.call("hold_offer", ref=ref, offer=offer.id)
        expect(held.answer.status == "held", f"A hold on {offer.id} was not taken: {outcome(held)}.")
        self._epochs[ref] = held.answer.epoch
        return ref, held

    def signer(self) -> Signer:
        if not self.may_sign:
            raise NotTested(
                f"It lacks the capability {KEY_AUDIENCE}, so its mandates would be good at any site named "
                f"{self.provider.name}. Connect it first, then check it again."
            )
        return self._key

    def listed(self) -> dict[str, ListedBooking]:
        return {each.ref: each for each in list_bookings(self._client, self.signer(), self.provider)}

    def act(
        self,
        tool: Action,
        on: str,
        offer: Offer,
        signer: Signer | None = None,
        send: Details | None = None,
        **altered: object,
    ) -> Verified:
        """Mandates name only the terms that the owner was shown, whatever the provider says later."""
        key = self.signer()
        details = self.details if tool == "confirm" else {}
        claims = {
            "approval": "check-provider",
            "fingerprint": offer.terms_hash(),
            "action": tool,
            "audience": self.provider.audience,
            "sandbox": self.provider.sandbox,
            "ref": on,
            "terms_hash": offer.terms_hash(),
            "fee": offer.fee_at(self.terms_time()) if tool == "cancel" else 0,
            "expires_at": real_clock() + LIFETIME,
            "details": digest(details) if details else None,
            "epoch": self._epochs.get(on) if tool == "confirm" else None,
        }
        mandate = (signer or key).sign(Mandate.model_validate(claims | altered))
        more: Json = {"details": send or details} if send or details else {}
        if tool == "cancel" and CANCEL_TERMS in self.manifest.capabilities:
            more["terms"] = offer.model_dump(mode="json", exclude_defaults=True)
        return self.call(
            "confirm_hold" if tool == "confirm" else "cancel_booking", ref=on, mandate=mandate, **more
        )

    def status(self, ref: str, tool: str = "get_status") -> RefStatus | None:
        """Waits for a pending outcome."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while (status := self.call(tool, ref=ref).answer.status) == "pending" and time.monotonic() < deadline:
            time.sleep(0.2)
        return status


def at_once(calls: Sequence[Callable[[], Verified]]) -> list[Verified]:
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call(), calls))


def outcome(verified: Verified) -> str:
    refusal = f"refused with {verified.answer.refusal}" if verified.refusal else "accepted"
    return f"{refusal}, status {verified.answer.status}"
