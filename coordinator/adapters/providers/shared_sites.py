"""Forwards a request, already authorised here, to a bundled site that a person and an agent share."""

from datetime import timedelta
from urllib.parse import quote

from coordinator.settings import Settings, Site
from planpact.http import Unreachable, fetch
from shared.models import Json, parse_json
from shared.protocol.errands import FORWARDED, Errand
from shared.protocol.signing import Signer
from shared.refusal import Refusal
from shared.times import real_clock

LIFETIME = timedelta(minutes=1)
SECONDS = 90  # A call may wait 50 s for the person.
MAX_BYTES = 2**22


class SharedSites:
    def __init__(self, settings: Settings, key: Signer) -> None:
        self._sites = {name: settings.bundled[name] for name in settings.shared_sites}
        self._key = key

    def site(self, name: str) -> Site:
        if name not in self._sites:
            raise Refusal("not_found", "There is no such site.", f"Use one of: {', '.join(self._sites)}.")
        return self._sites[name]

    def forward(self, name: str, path: str, body: object = None, **claims: object) -> Json:
        address, path = self.site(name).address, FORWARDED + path
        if {".", ".."} & set(path.split("/")):
            raise Refusal("not_found", "There is no such id or tool.", "Check its spelling.")
        fields = {"audience": name, "path": path, "expires_at": real_clock() + LIFETIME, **claims}
        headers = {"Authorization": f"Bearer {self._key.sign(Errand.model_validate(fields))}"}
        try:
            response = fetch(
                address + quote(path), body, seconds=SECONDS, max_bytes=MAX_BYTES, headers=headers
            )
        except Unreachable as error:
            message = f"{name} is not answering at {address}: {error}."
            raise Refusal("provider_down", message, f"Start it with `planpact serve {name}`.") from error
        answer: Json = parse_json(response.body)
        return answer
