"""The few CalDAV requests that one calendar needs (RFC 4791)."""

from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.sax.saxutils import escape

from planpact.http import Response, Unreachable, fetch

MAX_REPLY_BYTES = 16 * 2**20
_NAMES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMES.items())
_WANTED = "<d:prop><d:getetag/><c:calendar-data/></d:prop>"


class NoAnswer(Exception):
    """`key` is the one in the connector file that is most likely wrong."""

    def __init__(self, cause: str, key: str = "url") -> None:
        super().__init__(cause)
        self.key = key


class ReadOnly(Exception):
    pass


class Stored(NamedTuple):
    name: str
    etag: str
    text: str


class Collection:
    def __init__(self, url: str, headers: dict[str, str], seconds: float) -> None:
        self._url = url.rstrip("/") + "/"
        self._headers = headers
        self._seconds = seconds

    def title(self) -> str:
        """Raises NoAnswer unless it is a calendar."""
        asked = f"<d:propfind {_XMLNS}><d:prop><d:resourcetype/><d:displayname/></d:prop></d:propfind>"
        found = self._ask("PROPFIND", asked, "0")
        if found.find(".//d:resourcetype/c:calendar", _NAMES) is None:
            raise NoAnswer("this is not one calendar, but perhaps the folder that holds them")
        return found.findtext(".//d:displayname", "", _NAMES)

    def between(self, start: datetime, end: datetime) -> list[Stored]:
        first, last = (f"{each.astimezone(UTC):%Y%m%dT%H%M%SZ}" for each in (start, end))
        events = f'<c:comp-filter name="VEVENT"><c:time-range start="{first}" end="{last}"/></c:comp-filter>'
        which = f'<c:filter><c:comp-filter name="VCALENDAR">{events}</c:comp-filter></c:filter>'
        found = self._ask("REPORT", f"<c:calendar-query {_XMLNS}>{_WANTED}{which}</c:calendar-query>", "1")
        return list(filter(None, map(_stored, found.findall("d:response", _NAMES))))

    def read(self, name: str) -> Stored | None:
        """Not by GET, whose 404 could as well come from a proxy, or mean that the calendar has moved."""
        href = f"<d:href>{escape(urlsplit(self._url).path + name)}</d:href>"
        found = self._ask(
            "REPORT", f"<c:calendar-multiget {_XMLNS}>{_WANTED}{href}</c:calendar-multiget>", "1"
        )
        if (response := found.find("d:response", _NAMES)) is None:
            raise NoAnswer("the server did not say whether it has the event")
        return _stored(response)

    def write(self, name: str, text: bytes, over: Stored | None) -> bool:
        """False if somebody else wrote first. Every write has a condition, so a late copy changes nothing."""
        condition = {"If-Match": over.etag} if over else {"If-None-Match": "*"}
        sent = self._send("PUT", name, text, {"Content-Type": "text/calendar; charset=utf-8", **condition})
        if sent.status == 403:
            raise ReadOnly
        if sent.status not in (200, 201, 204, 412):
            raise _failure(sent)
        return sent.status != 412

    def _ask(self, method: str, xml: str, depth: str) -> Element:
        sent = self._send(method, "", xml.encode(), {"Content-Type": "application/xml", "Depth": depth})
        if sent.status != 207:
            raise _failure(sent)
        try:
            return fromstring(sent.body)
        except ParseError as error:
            raise NoAnswer(f"the server's answer is not XML: {error}") from None

    def _send(self, method: str, name: str, body: bytes, headers: dict[str, str]) -> Response:
        try:
            return fetch(
                self._url + name,
                body,
                seconds=self._seconds,
                max_bytes=MAX_REPLY_BYTES,
                headers=self._headers | headers,
                method=method,
            )
        except Unreachable as error:
            raise NoAnswer(str(error)) from None


def _stored(response: Element) -> Stored | None:
    name = unquote(response.findtext("d:href", "", _NAMES).strip().rpartition("/")[2])
    if text := response.findtext(".//c:calendar-data", "", _NAMES).strip():
        return Stored(name, response.findtext(".//d:getetag", "", _NAMES).strip(), text)
    if not name or " 404" in response.findtext("d:status", "", _NAMES):  # No name is the calendar itself.
        return None
    raise NoAnswer("the server listed an event, but would not give it")


def _failure(sent: Response) -> NoAnswer:
    if sent.status in (401, 403):
        return NoAnswer(f"the server turned the credential down (HTTP {sent.status})", "password_env")
    return NoAnswer(f"the server answered HTTP {sent.status}, and not as a calendar does")
