"""What a kind of connector is: a module with a `Settings` model and `connect(settings, context)`."""

from base64 import b64encode
from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib import import_module
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Protocol, Self, cast

from pydantic import Field, HttpUrl, SecretStr, model_validator

from providers.kit import Backend
from providers.kit.gateway import Gateway
from shared.connector_file import NAME
from shared.models import Label, Model
from shared.protocol.messages import HOLD_SECONDS, Guarantee
from shared.refusal import Refusal
from shared.spans import BusyTimes, Span

# Each is imported on demand, so a library that one kind needs is loaded only where that kind is used.
KINDS = {
    "http": "providers.connectors.mapped.http",
    "mcp": "providers.connectors.mapped.mcp",
    "caldav": "providers.connectors.caldav.connector",
    "octo": "providers.connectors.octo.connector",
    "sheet": "providers.connectors.sheet.connector",
    "pretix": "providers.connectors.pretix.connector",
}


class ConnectorSettings(Model):
    """A field of type SecretStr, say `token`, is written in the file as `token_env = "VARIABLE"`."""

    kind: str
    name: str = Field(pattern=NAME)
    title: Label = ""
    hold_seconds: int = Field(default=HOLD_SECONDS, ge=2, le=24 * 3600)

    def service(self) -> str:
        """Which service this is. Each has its own key and refs, so no ref is looked up in the wrong one."""
        return ""


class WebSettings(ConnectorSettings):
    """For a service at an address."""

    url: HttpUrl
    moved_from: HttpUrl | None = None
    """The `url` that it was first connected with, if the same service has since moved."""
    allow_http: bool = False

    @model_validator(mode="after")
    def _keeps_secrets_safe(self) -> Self:
        check_address(self.url, has_secret(self) and not self.allow_http)
        return self

    def service(self) -> str:
        return str(self.moved_from or self.url).rstrip("/")


def has_secret(settings: ConnectorSettings) -> bool:
    return any(isinstance(value, SecretStr) for _, value in settings)


def basic_credentials(username: str | None, password: SecretStr) -> dict[str, str]:
    pair = f"{username}:{password.get_secret_value()}"
    return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}


def check_address(url: HttpUrl, must_be_private: bool) -> None:
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("url: give a plain address, with no password, `?` or `#`")
    if must_be_private and url.scheme != "https" and not _is_this_machine(url.host or ""):
        raise ValueError(
            "url: use https, so that the credential does not cross the network in the clear"
            " (on a network of your own, set allow_http = true)"
        )


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host in ("localhost", "host.docker.internal")


@dataclass(frozen=True)
class Context:
    data: Path
    """A folder of the connector's own, which outlasts restarts and is backed up."""
    file: bytes | None = None
    """What the key `file` named, as it was at `planpact connect`."""


@dataclass(frozen=True)
class Connector:
    backend: Backend
    check: Callable[[], str]
    """Runs at `planpact connect`. Reads from the service, and returns a sentence on what it found or raises
    `wrong(key, cause)`."""
    guarantee: Guarantee
    title: str = ""
    tidy: Callable[[Gateway], object] = Gateway.sweep
    """Runs every few seconds."""
    close: Callable[[], object] = lambda: None
    busy: Callable[[Span, Collection[str]], BusyTimes] | None = None
    """For a calendar: when it is busy, leaving out the bookings of these refs."""
    watched: bool = True
    """Whether `find` asks the service, and so would see a withdrawal."""


class Kind(Protocol):
    Settings: type[ConnectorSettings]

    def connect(self, settings: Any, context: Context) -> Connector:
        """If this raises after a restart, it is tried again at the next call."""


def load_kind(name: object) -> Kind:
    if not (isinstance(name, str) and name in KINDS):
        raise wrong("kind", f"must be one of {', '.join(KINDS)}")
    return cast(Kind, import_module(KINDS[name]))


def wrong(key: str, cause: str) -> Refusal:
    return Refusal("invalid_input", f"{key}: {cause.rstrip('.')}.", "Correct the file and connect it again.")
