"""The providers that the owner trusts. No other address is ever called."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import HttpUrl, ValidationError

from coordinator.accounts.keys import journal_key
from coordinator.adapters.providers.connectors import ConnectorSite
from coordinator.domain.workspace import PinnedProvider
from coordinator.settings import Settings, Site
from shared.connector_file import AddConnector, AskBusy, ConnectorFile
from shared.journal.entries import Journal
from shared.journal.events import Change, Event, Stamp, State
from shared.journal.store import Store
from shared.protocol.messages import DETAILS, DetailsSchema, Guarantee, Manifest
from shared.protocol.site_config import read_manifest
from shared.refusal import Refusal
from shared.spans import BusyTimes
from shared.times import real_clock

STREAM = "connections"
_HOST = re.compile(r"[\w.-]+|\[[0-9a-f:]+\]")


@dataclass
class Connections(State):
    providers: dict[str, "ProviderConnected"] = field(default_factory=dict)
    keys: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    """Every key that each name has had at each address."""


class ProviderConnected(Event):
    name: str
    title: str
    key: str
    url: str
    address: str
    details: DetailsSchema | None = None
    capabilities: tuple[str, ...] = ()
    guarantee: Guarantee = "held"
    watched: bool = True
    connector: str | None = None
    """Its kind, if it is one. It has no `url`, and its address is wherever the connectors' site is now."""
    service: str = ""
    """Tells a connector's service from any other."""

    @property
    def place(self) -> str:
        return self.url or self.service

    def apply(self, state: Connections, stamp: Stamp) -> None:
        state.providers[self.name] = self
        state.keys.setdefault((self.name, self.place), set()).add(self.key)

    def describe(self) -> Change:
        return Change(f"Connected {self.name}" + (f" at {self.url}" if self.url else ""))


class ProviderDisconnected(Event):
    name: str

    def apply(self, state: Connections, stamp: Stamp) -> None:
        del state.providers[self.name]

    def describe(self) -> Change:
        return Change(f"Disconnected {self.name}")


class Location(NamedTuple):
    """Where a provider's page and tools are, sandbox included."""

    page: str
    """Empty for a connector."""
    address: str
    headers: dict[str, str] | None = None


class Directory:
    def __init__(self, settings: Settings, journal: Journal) -> None:
        self._settings = settings
        self._store = Store(journal, Connections, [ProviderConnected, ProviderDisconnected], real_clock)
        self._connectors = ConnectorSite(settings, journal_key(journal))

    def connected(self) -> dict[str, ProviderConnected]:
        return {name: self._placed(each) for name, each in self._store.load(STREAM).providers.items()}

    def _placed(self, known: ProviderConnected) -> ProviderConnected:
        if not known.connector:
            return known
        return known.model_copy(update={"address": self._connectors.address_of(known.name)})

    def _headers(self, known: ProviderConnected | None) -> dict[str, str] | None:
        return self._connectors.credentials() if known and known.connector else None

    def manifest(self, name: str) -> Manifest:
        return read_manifest(self.sites()[name].address, self._headers(self.connected().get(name)))

    def sites(self) -> dict[str, Site]:
        real = {name: Site(each.url, each.address) for name, each in self.connected().items()}
        return {**self._settings.simulations, **real}

    def connect(self, url: str, address: str | None) -> ProviderConnected:
        """Pins the key that the provider shows now, server to server."""
        url = _base_url(url)
        if (host := urlsplit(url).hostname) == urlsplit(self._settings.origin).hostname:
            message = f"Cookies ignore ports, so a provider at {host} would be sent the owner's sign-in."
            raise Refusal("invalid_input", message, "Use another host name for it, such as 127.0.0.1.")
        address = _base_url(address) if address else url
        manifest = read_manifest(address)
        if manifest.name == "coordinator":
            message = f"{address} is a Planpact coordinator, which sells nothing."
            raise Refusal("not_a_provider", message, "Give the address of a provider's own site.")
        return self._trust(manifest, url, address)

    def connect_file(self, file: ConnectorFile) -> tuple[ProviderConnected, str]:
        """Also returns what the connector found at its service."""
        table = file.table()
        name = str(table.get("name"))
        known = self.connected().get(name)
        if name in ("coordinator", *self._settings.simulations) or (known and not known.connector):
            raise _name_taken(name)
        added = self._connectors.add(AddConnector(file=file, is_connected=known is not None))
        return self._trust(added.manifest, "", "", table["kind"], added.service), added.found

    def _trust(
        self, manifest: Manifest, url: str, address: str, connector: str | None = None, service: str = ""
    ) -> ProviderConnected:
        event = ProviderConnected(
            name=manifest.name,
            title=manifest.title,
            key=manifest.key,
            url=url,
            address=address,
            details=_asked(manifest),
            capabilities=manifest.capabilities,
            guarantee=manifest.guarantee,
            watched=manifest.watched,
            connector=connector,
            service=service,
        )

        def decide(state: Connections) -> list[Event]:
            known = state.providers.get(event.name)
            if known and known.place == event.place and known.key != event.key:
                message = f"{known.title} now shows another key: {event.key}."
                fix = f"If its operator confirms that key, run `planpact accept-key {event.name} KEY`."
                raise Refusal("name_taken", message, fix)
            if event.name in self._settings.simulations or (known and known.key != event.key):
                raise _name_taken(event.name)
            return [] if known == event else [event]

        self._store.change(STREAM, "human", decide)
        return event

    def accept_key(self, name: str, key: str) -> ProviderConnected:
        known = self.connected()[name]
        manifest = self.manifest(name)
        if (manifest.name, manifest.key) != (name, key):
            message = f"{known.address} shows the name {manifest.name!r} and the key {manifest.key}."
            raise Refusal("invalid_input", message, "Check the key with the provider's operator.")
        changed = {"key": key, "capabilities": manifest.capabilities, "details": _asked(manifest)}
        event = known.model_copy(update=changed)
        self._store.change(STREAM, "human", lambda _: [] if event == known else [event])
        return event

    def rotate_connector_key(self, name: str) -> str:
        """Returns the new key, which is not trusted until it is accepted."""
        connectors = [each.name for each in self.connected().values() if each.connector]
        if name not in connectors:
            fix = f"Connectors: {', '.join(connectors) or 'none'}. Other providers rotate their own keys."
            raise Refusal("unknown_provider", f"No connector named {name!r} is connected.", fix)
        return self._connectors.rotate_key(name)

    def former_keys(self, name: str) -> set[str]:
        """Those that a connected provider has had before, at the same address."""
        state = self._store.load(STREAM)
        known = state.providers.get(name)
        return state.keys[name, known.place] - {known.key} if known else set()

    def busy_times(self, name: str, asked: AskBusy) -> BusyTimes:
        calendars = [each.name for each in self.connected().values() if each.connector == "caldav"]
        if name not in calendars:
            fix = f"Name one of {', '.join(calendars)}, or" if calendars else "The owner can connect it. Or"
            message = f"No calendar named {name!r} is connected."
            raise Refusal("unknown_provider", message, f"{fix} give the text of an .ics file.")
        return self._connectors.busy_times(name, asked)

    def disconnect(self, name: str) -> None:
        if (known := self.connected().get(name)) and known.connector:
            self._connectors.remove(name)  # First, so that no secret is left behind unseen.
        gone = [ProviderDisconnected(name=name)]
        self._store.change(STREAM, "human", lambda state: gone if name in state.providers else [])

    def pin(self, name: str, sandbox: str) -> PinnedProvider:
        if site := self._settings.simulations.get(name):
            manifest = read_manifest(site.address)
            if manifest.name != name:
                message = f"{site.address} is {manifest.name!r}, not {name!r}."
                raise Refusal("not_a_provider", message, "Stop whatever else is using that port.")
            return PinnedProvider(
                name=name,
                title=manifest.title,
                key=manifest.key,
                sandbox=sandbox,
                details=_asked(manifest),
                capabilities=manifest.capabilities,
            )
        if known := self.connected().get(name):
            return PinnedProvider(
                name=name,
                title=known.title,
                guarantee=known.guarantee,
                watched=known.watched,
                key=known.key,
                sandbox=None,
                details=known.details,
                capabilities=known.capabilities,
            )
        fix = "The owner can connect it on the home page, or with `planpact connect`."
        fix += f" Connected: {', '.join(self.sites())}."
        raise Refusal("unknown_provider", f"No provider named {name!r} is connected.", fix)

    def locate(self, provider: PinnedProvider) -> Location | None:
        """None once the provider is disconnected, or if its name has passed to another key."""
        if provider.sandbox:
            site = self._settings.simulations.get(provider.name)
            return site and Location(
                f"{site.origin}/s/{provider.sandbox}", f"{site.address}/s/{provider.sandbox}"
            )
        known = self.connected().get(provider.name)
        return (
            Location(known.url, known.address, self._headers(known))
            if known and known.key == provider.key
            else None
        )


def _name_taken(name: str) -> Refusal:
    message = f"Another provider is already known as {name!r}."
    return Refusal("name_taken", message, "Give this one another name, or disconnect the other.")


def _asked(manifest: Manifest) -> DetailsSchema | None:
    return manifest.details if DETAILS in manifest.capabilities else None


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _base_url(url: str) -> str:
    """The address ends up in a Content-Security-Policy header, so its form is strict."""
    try:
        parsed = HttpUrl(url)
    except ValidationError:
        parsed = None
    if (
        not parsed
        or parsed.username
        or parsed.query
        or parsed.fragment
        or not _HOST.fullmatch(parsed.host or "")
    ):
        fix = "Give a plain address such as http://127.0.0.1:9000, or connect a file that exists."
        raise Refusal("invalid_input", f"{url[:100]!r} is not a provider's address.", fix)
    return str(parsed).rstrip("/")
