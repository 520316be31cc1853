"""Where a site lives, and which coordinator it trusts."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from planpact.http import Unreachable, fetch
from shared.protocol.messages import MANIFEST_PATH, Manifest
from shared.protocol.signing import BadSignature, PublicKey
from shared.protocol.trusted_key import TrustedKey
from shared.protocol.visits import VISITS_PATH, AskVisit, Step, Visit
from shared.refusal import Refusal


def read_manifest(address: str, headers: dict[str, str] | None = None) -> Manifest:
    try:
        response = fetch(address + MANIFEST_PATH, seconds=10, max_bytes=32 * 1024, headers=headers)
        manifest = Manifest.model_validate_json(response.body)
        PublicKey(manifest.key)
    except Unreachable as error:
        message = f"{address} is not answering: {error}."
        raise Refusal("provider_down", message, "Start it, then try again.") from error
    except (ValueError, BadSignature) as error:
        message = f"{address}{MANIFEST_PATH} is not a Planpact manifest (HTTP {response.status})."
        fix = "Check the address. A service that does not speak the protocol needs a connector file."
        raise Refusal("not_a_provider", message, fix) from error
    return manifest


@dataclass(frozen=True)
class SiteConfig:
    name: str
    origin: str
    """The site's address in a browser."""
    data: Path
    """The site's own folder."""
    coordinator_origin: str = "http://localhost:8400"
    coordinator_key: str | None = None
    coordinator_address: str | None = None
    """Without a key, it is read from here once, server to server. Defaults to `coordinator_origin`.
    With a key, a rotation counts only once it is published here."""
    other_hosts: tuple[str, ...] = ()
    """Host names that other servers use for this site."""
    host: "SiteConfig | None" = None
    """A site that this one runs inside, and whose trust it shares."""

    @cached_property
    def trusted_key(self) -> TrustedKey:
        """May use the network on first use, so never read it inside a transaction."""
        if self.host:
            return self.host.trusted_key
        address = self.coordinator_address or self.coordinator_origin
        first = PublicKey(self.coordinator_key or read_manifest(address).key)
        published_at = self.coordinator_address if self.coordinator_key else address
        return TrustedKey(first, self.data / "coordinator-keys", published_at)

    def ask_coordinator(self, step: Step, secret: str) -> Visit:
        asked = AskVisit(site=self.name, step=step, secret=secret, nonce=secrets.token_urlsafe())
        url = (self.coordinator_address or self.coordinator_origin) + VISITS_PATH
        with suppress(Unreachable, BadSignature):
            answer = fetch(url, asked.as_json(), seconds=10, max_bytes=4096)
            visit = self.trusted_key.verify(answer.body.decode(errors="replace"), Visit)
            if visit.nonce == asked.nonce:
                return visit
        message = "Planpact did not say whether you are signed in, so nothing was done."
        raise Refusal("provider_down", message, f"Check that {self.coordinator_origin} is running.")
