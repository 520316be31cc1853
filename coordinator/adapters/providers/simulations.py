"""The controls of the bundled simulations. They are the owner's, and never an agent's tools."""

import logging
from datetime import timedelta

from coordinator.accounts.keys import ticket
from coordinator.domain.workspace import PinnedProvider
from coordinator.settings import Settings
from planpact.http import Unreachable, fetch
from shared.models import Json, parse_json
from shared.protocol.signing import Signer
from shared.refusal import Refusal
from shared.tools.envelope import raise_if_refused

MAX_CONTROL_BYTES = 32 * 2**20
log = logging.getLogger(__name__)


class Simulations:
    def __init__(self, settings: Settings, key: Signer) -> None:
        self._sites = settings.simulations
        self._key = key

    def control(self, pinned: PinnedProvider, name: str, body: Json | None = None) -> Json:
        """POST to one of a sandbox's controls, or GET it without a body."""
        return self._call(pinned.name, f"/s/{pinned.sandbox}/control/{name}", body)

    def remove(self, provider: str, sandbox: str) -> None:
        """One that a stopped simulation keeps does no harm, so it is no reason to refuse anything."""
        if provider in self._sites:
            try:
                self._call(provider, f"/s/{sandbox}/control/remove", {})
            except Refusal as refusal:
                log.warning("The sandbox %s stays: %s", sandbox, refusal.message)

    def ledger(self, provider: str, sandbox: str | None = None) -> list[Json]:
        rows: list[Json] = []
        query = path = "/control/ledger?" + (f"sandbox={sandbox}&" if sandbox else "")
        while True:
            page = self._call(provider, path, None)
            rows += page["reservations"]
            if page["next_after"] is None:
                return rows
            path = f"{query}after={page['next_after']}"

    def _call(self, provider: str, path: str, body: Json | None) -> Json:
        site = self._sites.get(provider)
        if site is None:
            message = f"{provider!r} is not a bundled simulation."
            raise Refusal("invalid_input", message, f"Simulations: {', '.join(self._sites)}.")
        signed_by = self._key.public.text
        headers = {"Authorization": f"Bearer {ticket(self._key, 'control', provider, timedelta(minutes=1))}"}
        try:
            response = fetch(
                site.address + path, body, seconds=10, max_bytes=MAX_CONTROL_BYTES, headers=headers
            )
        except Unreachable as error:
            message = f"{provider} is not answering at {site.address}: {error}."
            raise Refusal("provider_down", message, f"Start it with `planpact serve {provider}`.") from error
        if response.status == 401 and self._key.public.text != signed_by:  # A rotation overtook the ticket.
            return self._call(provider, path, body)
        data: Json = raise_if_refused(parse_json(response.body))["data"]
        return data
