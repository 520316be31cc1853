"""Makes a mapping's calls, and sorts each reply into yes, no, not there, and unknown."""

from collections.abc import Callable
from typing import Any

from providers.connectors.mapped.mapping import Call, Cancel, Find, Mapping, Write
from providers.connectors.mapped.picking import NotDone, Reply, Unclear, matches, pick
from providers.connectors.mapped.templates import Values
from providers.kit import Declined
from shared.models import printable

Send = Callable[[str, Call, Values], Reply]
"""Gets the table's name, the call and its values. Sends it once at most, or raises Unclear."""


class Missing(Exception):
    """The service says that it has no such booking."""


class Service:
    def __init__(self, mapping: Mapping, send: Send) -> None:
        self._send = send
        self._secrets = [each.get_secret_value() for each in (mapping.token, mapping.password) if each]
        self._credential = "password_env" if mapping.password else "token_env"

    def ask(self, key: str, call: Call, values: Values) -> Any:
        reply = self._send(key, call, values)
        if matches(call.unknown, reply):
            raise Unclear(f"{key}.unknown", "the service has not decided yet")
        if isinstance(call, Find | Cancel) and matches(call.missing, reply):
            raise Missing
        if isinstance(call, Write) and matches(call.declined, reply):
            reason = call.reason and pick(f"{key}.reason", call.reason, reply.body)
            raise Declined(self._shown(reason) if reason else "The provider declined.")
        if reply.status in (401, 403):
            raise NotDone(self._credential, f"the service turned the credential down (HTTP {reply.status})")
        if reply.status == 429:
            raise NotDone(f"{key}.call", "the service asks for fewer calls (HTTP 429)")
        if not 200 <= reply.status < 300:
            hint = "; if that means no such booking, add it to `missing`" if isinstance(call, Find) else ""
            raise Unclear(f"{key}.call", f"{call.call} answered {self._failure(key, reply)}{hint}")
        return reply.body

    def _failure(self, key: str, reply: Reply) -> str:
        if reply.status:
            return f"HTTP {reply.status}"
        # A tool's error about a booking may quote the customer's details, which stay out of the log.
        return "with an error" + ("" if key == "book" else f" ({self._shown(reply.body['error'])})")

    def _shown(self, said: object) -> str:
        text = str(said)
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return printable(text)[:200]
