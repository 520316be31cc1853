"""The connectors' site, which runs the kit in front of the services that the owner has added."""

from datetime import timedelta

from coordinator.accounts.keys import ticket
from coordinator.settings import Settings
from planpact.http import Unreachable, fetch
from shared.connector_file import SITE, AddConnector, Added, AskBusy
from shared.models import Json, parse_json
from shared.protocol.messages import MAX_REPLY_BYTES
from shared.protocol.signing import Signer
from shared.refusal import Refusal
from shared.spans import BusyTimes
from shared.tools.envelope import Envelope, raise_if_refused

ADD_SECONDS = 120


def credentials(key: Signer) -> dict[str, str]:
    """Send these to no other site."""
    return {"Authorization": f"Bearer {ticket(key, 'control', SITE, timedelta(minutes=1))}"}


class ConnectorSite:
    def __init__(self, settings: Settings, key: Signer) -> None:
        self._site = settings.other_sites.get(SITE)
        self._key = key

    def address_of(self, name: str) -> str:
        return f"{self._site.address}/c/{name}" if self._site else ""

    def credentials(self) -> dict[str, str]:
        return credentials(self._key)

    def add(self, asked: AddConnector) -> Added:
        return Added.model_validate(self._post("add", asked.as_json())["data"])

    def busy_times(self, name: str, asked: AskBusy) -> BusyTimes:
        return BusyTimes.model_validate(self._post(f"busy/{name}", asked.as_json())["data"])

    def rotate_key(self, name: str) -> str:
        return str(self._post(f"rotate/{name}", {})["data"]["key"])

    def remove(self, name: str) -> None:
        self._post(f"remove/{name}", {})

    def _post(self, control: str, body: Json) -> Envelope:
        fix = f"Start it with `planpact serve {SITE}`, then try again."
        if self._site is None:
            raise Refusal("provider_down", "This coordinator has no site for connectors.", fix)
        url = f"{self._site.address}/control/{control}"
        try:
            sent = fetch(
                url, body, seconds=ADD_SECONDS, max_bytes=MAX_REPLY_BYTES, headers=self.credentials()
            )
        except Unreachable as error:
            raise Refusal("provider_down", f"The connectors' site is not answering: {error}.", fix) from error
        return raise_if_refused(parse_json(sent.body))
