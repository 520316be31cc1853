"""Tells providers and bundled sites of the coordinator's new key."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Literal

from coordinator.accounts.keys import JournalKey
from coordinator.adapters.providers.directory import Directory
from coordinator.domain.workspace import PinnedProvider
from coordinator.settings import Settings
from planpact.http import Unreachable, fetch
from shared.models import parse_json
from shared.protocol.messages import Mandate
from shared.protocol.succession import KEYS_PATH
from shared.refusal import Refusal

SECONDS = 10
AT_ONCE = 16
CATCH_UP_SECONDS = 10
Following = Literal["follows", "unreachable", "unable", "other_key"]


class Handover:
    def __init__(self, settings: Settings, directory: Directory, key: JournalKey) -> None:
        self._settings, self._directory, self._key = settings, directory, key
        self._told: dict[str, str] = {}
        """By address, the latest key that it has heard of."""

    def tell_everyone(self) -> dict[str, Following]:
        return self._tell_each(self._addresses())

    def catch_up(self) -> None:
        """Tells those that missed a rotation. Until then they take the retired key, and refuse tickets."""
        key, history = self._key.current()
        if history.retired:
            addresses = self._addresses().items()
            self._tell_each({name: at for name, at in addresses if self._told.get(at) != key.public.text})

    def _addresses(self) -> dict[str, str]:
        """A connector follows with the site that hosts it."""
        connected = {name: each for name, each in self._directory.connected().items() if not each.connector}
        addresses = {name: each.address for name, each in self._settings.bundled.items()}
        return addresses | {name: each.address for name, each in connected.items()}

    def _tell_each(self, addresses: dict[str, str]) -> dict[str, Following]:
        with ThreadPoolExecutor(AT_ONCE, "handover") as pool:
            return dict(zip(addresses, pool.map(self._tell, addresses.values()), strict=True))

    def renew(self, provider: PinnedProvider, mandate: str) -> str | None:
        """A refused mandate to send again, if a rotation may be why: it is behind the provider, or ahead."""
        if not self._key.history.retired:
            return None
        known = None if provider.sandbox else self._directory.connected().get(provider.name)
        if known and not known.connector:  # The bundled sites ask for themselves.
            self._tell(known.address)
        return self._key.sign_again(mandate, Mandate)

    def _tell(self, address: str) -> Following:
        key, history = self._key.current()
        try:
            answer = fetch(address + KEYS_PATH, history.as_json(), seconds=SECONDS, max_bytes=64 * 1024)
        except Unreachable:
            return "unreachable"
        if answer.status == 429 or answer.status >= 500:
            return "unreachable"
        self._told[address] = key.public.text
        with suppress(Refusal, KeyError, TypeError):
            return "follows" if parse_json(answer.body)["key"] == key.public.text else "other_key"
        return "unable"
