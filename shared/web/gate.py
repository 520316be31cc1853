"""Who is calling: a person's browser, the owner's terminal, or an agent."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

from flask import Flask, g, make_response, redirect, render_template, request, send_file
from werkzeug import Response

from planpact.http import is_loopback
from shared.models import printable
from shared.protocol.messages import Ticket
from shared.protocol.signing import BadSignature, Verifier
from shared.refusal import Refusal
from shared.times import real_clock
from shared.tools.dispatch import BROWSER_AGENT, Caller, Identity, Link
from shared.web.site import explain, json_response

SESSION = timedelta(days=90)
STATIC = Path(__file__).parent / "static"
# Chat and mail apps fetch a link to preview it, and name themselves. So only these clients, and those that
# give no name, use one up by fetching it. Others post.
_SCRIPTS = ("curl", "wget", "httpie", "python", "node", "werkzeug")
_WAITS = ("/live", "/get_changes_since", "/relay/collect")


def check_ticket(token: str, key: Verifier, purpose: str, audience: str) -> bool:
    try:
        ticket = key.verify(token, Ticket)
    except BadSignature:
        return False
    return (ticket.purpose, ticket.audience) == (purpose, audience) and ticket.expires_at > real_clock()


def bearer_token() -> str:
    return str(request.environ.get("HTTP_AUTHORIZATION", "")).removeprefix("Bearer ")


def _is_from_this_machine() -> bool:
    """A proxy on this machine calls from loopback too, but for another host's name or on someone's behalf."""
    peer = request.remote_addr or ""
    is_forwarded = "Forwarded" in request.headers or "X-Forwarded-For" in request.headers
    addresses = (f"//[{peer}]" if ":" in peer else f"//{peer}", request.host_url)
    return not is_forwarded and all(map(is_loopback, addresses))


class Identities(Protocol):
    """Whom a site's credentials stand for. Each answers None for one that is not live."""

    def bearer(self, token: str) -> Identity | None: ...

    def session(self, secret: str) -> Identity | None: ...

    def link(self, ticket: str) -> Link | None: ...

    def redeem(self, ticket: str) -> str | None:
        """Exchanges a sign-in link's ticket for a session."""


class Callers(Protocol):
    """Who sent the request in hand. Each refuses someone who is not that."""

    def agent(self) -> Caller: ...

    def person(self) -> Caller: ...


class Gate:
    def __init__(self, origin: str, identities: Identities, hint: str, local_hint: str = "") -> None:
        """`hint` tells a signed-out person how to get in. Only `local_hint` may name this machine's paths."""
        # Cookies ignore ports, so two sites on one host need two names.
        self._cookie = f"planpact_{urlsplit(origin).port}"
        self._origin = origin
        self._identities = identities
        self._hints = hint, local_hint or hint

    @property
    def _hint(self) -> str:
        return self._hints[_is_from_this_machine()]

    def install(self, app: Flask) -> None:
        @app.route("/signin", methods=["GET", "POST"])
        def sign_in() -> Response:
            ticket = request.args.get("ticket", "")
            target = f"{self._origin}/{printable(request.args.get('next', '')).lstrip('/')}"
            client = request.user_agent.string.lower()
            is_script = not client or client.startswith(_SCRIPTS)
            if request.method == "POST" or (request.method == "GET" and is_script):
                response = self._open_session(ticket, target)
            elif link := self._identities.link(ticket):
                response = make_response(render_template("shared/sign_in.html", link=link, next=target))
            else:
                raise self._dead_link()
            response.headers["Cache-Control"] = "no-store"
            return response

        @app.get("/session-worker.js")
        def session_worker() -> Response:
            """A worker sees only the addresses beside and below its own."""
            return send_file(STATIC / "session-worker.js")

    def _open_session(self, ticket: str, target: str) -> Response:
        secret = self._identities.redeem(ticket)
        if secret is None:
            raise self._dead_link()
        # A browser would send a cookie to every other server on this host too, whatever its port.
        if "without_cookie" in request.args:
            kept = json_response({"session": secret})
            kept.delete_cookie(self._cookie)
            return kept
        response, secure = redirect(target), self._origin.startswith("https:")
        response.set_cookie(self._cookie, secret, SESSION, httponly=True, samesite="Lax", secure=secure)
        return response

    def identity(self) -> Identity:
        """Looked up once a request."""
        if "identity" not in g:
            g.identity = self._identities.bearer(bearer_token()) or self._session()
        found: Identity | None = g.identity
        if found is None:
            raise Refusal("signed_out", "You are not signed in.", self._hint)
        return found

    def check_after_waiting(self, app: Flask, check: Callable[[], object]) -> None:
        """Access can end while a request waits for news."""

        @app.after_request
        def check_again(response: Response) -> Response:
            if response.status_code == 200 and request.path.endswith(_WAITS) and g.pop("identity", None):
                try:
                    check()
                except Refusal as refusal:
                    return explain(refusal)
            return response

    def agent(self) -> Caller:
        """On a tool route every credential acts as an agent, the person's page included."""
        person, kind, label = self.identity()
        return Caller("agent", "tools", person, BROWSER_AGENT if kind == "session" else label)

    def person(self) -> Caller:
        person, kind, _ = self.identity()
        if kind == "token":
            raise Refusal("human_only", "An agent's token cannot do this.", "Ask the person to do it.")
        if kind == "session":
            return Caller("human", "page", person)
        return Caller("human", "scripted" if request.headers.get("Planpact-Scripted") else "terminal", person)

    def _session(self) -> Identity | None:
        # A browser names the origin of every POST, so one without it did not come from our page.
        if request.method not in ("GET", "HEAD") and request.origin != self._origin:
            return None
        given = (request.headers.get("Planpact-Session", ""), request.cookies.get(self._cookie, ""))
        return next(filter(None, map(self._identities.session, given)), None)

    def _dead_link(self) -> Refusal:
        message = "This sign-in link has been used, has expired or is not for this site."
        return Refusal("signed_out", message, self._hint)
