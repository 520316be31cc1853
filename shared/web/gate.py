"""Who is calling: the owner's browser, the owner's terminal, or an agent."""

import hmac
import secrets
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from flask import Flask, make_response, redirect, render_template, request, send_file
from werkzeug import Response

from shared.http import is_loopback
from shared.journal.entries import Journal
from shared.models import printable
from shared.protocol.messages import Ticket
from shared.protocol.signing import BadSignature, PublicKey
from shared.protocol.site_config import SiteConfig
from shared.refusal import Refusal
from shared.times import real_clock
from shared.tools.dispatch import AGENT, Caller

SESSION = timedelta(days=90)
# Marks the way back from the coordinator, so that a browser that drops the cookie is not sent round again.
RETURNED = "returned"
STATIC = Path(__file__).parent / "static"


def check_ticket(token: str, key: PublicKey, purpose: str, audience: str) -> bool:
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


class Gate:
    def __init__(
        self,
        site: str,
        origin: str,
        journal: Journal,
        coordinator_key: Callable[[], PublicKey],
        hint: str,
        local_hint: str = "",
    ) -> None:
        """`hint` tells a signed-out person how to get in. Only `local_hint` may name this machine's paths."""
        self.owner_token = journal.secret("owner_token", secrets.token_urlsafe)
        self.agent_token = journal.secret("agent_token", secrets.token_urlsafe)
        self._session = journal.secret("session", secrets.token_urlsafe)
        # Cookies ignore ports, so two sites on one host need two names.
        self._cookie = f"planpact_{urlsplit(origin).port}"
        self._site = site
        self._origin = origin
        self._coordinator_key = coordinator_key
        self._hints = hint, local_hint or hint

    @property
    def _hint(self) -> str:
        return self._hints[_is_from_this_machine()]

    def install(self, app: Flask) -> None:
        @app.get("/signin")
        def sign_in() -> Response:
            if not check_ticket(
                request.args.get("ticket", ""), self._coordinator_key(), "sign_in", self._site
            ):
                raise Refusal(
                    "signed_out", "This sign-in link has expired or is not for this site.", self._hint
                )
            target = f"{self._origin}/{printable(request.args.get('next', '')).lstrip('/')}"
            is_browser = request.headers.get("Sec-Fetch-Mode") == "navigate"
            if is_browser and "with_cookie" not in request.args:
                return self._sign_in_without_cookie(target)
            response = redirect(target)
            secure = self._origin.startswith("https:")
            response.set_cookie(
                self._cookie, self._session, SESSION, httponly=True, samesite="Lax", secure=secure
            )
            return response

        @app.get("/session-worker.js")
        def session_worker() -> Response:
            """A worker sees only the addresses beside and below its own."""
            return send_file(STATIC / "session-worker.js")

    def _sign_in_without_cookie(self, target: str) -> Response:
        """A browser would send a cookie to every other server on this host too, whatever its port."""
        with_cookie = f"{request.full_path}&with_cookie"
        page = render_template(
            "shared/sign_in.html", secret=self._session, next=target, with_cookie=with_cookie
        )
        response = make_response(page)
        response.delete_cookie(self._cookie)
        return response

    def agent(self) -> Caller:
        """On a tool route every credential acts as the agent, the owner's page included."""
        token = bearer_token()
        if _same(token, self.agent_token) or _same(token, self.owner_token) or self._has_session():
            return AGENT
        raise self._signed_out()

    def person(self) -> Caller:
        token = bearer_token()
        if _same(token, self.owner_token):
            return Caller("human", "scripted" if request.headers.get("Planpact-Scripted") else "terminal")
        if _same(token, self.agent_token):
            raise Refusal("human_only", "An agent's token cannot do this.", "Ask the person to do it.")
        if self._has_session():
            return Caller("human", "page")
        raise self._signed_out()

    def _has_session(self) -> bool:
        # A browser names the origin of every POST, so one without it did not come from our page.
        from_page = request.method in ("GET", "HEAD") or request.origin == self._origin
        given = (request.headers.get("Planpact-Session", ""), request.cookies.get(self._cookie, ""))
        return from_page and any(_same(each, self._session) for each in given)

    def _signed_out(self) -> Refusal:
        return Refusal("signed_out", "You are not signed in.", self._hint)


def visitors_gate(app: Flask, config: SiteConfig, journal: Journal) -> Gate:
    """The gate of a site that the coordinator signs the owner in to. A signed-out page goes there, once."""
    hint = f"Allow cookies for this site, then open it from {config.coordinator_origin}."
    gate = Gate(config.name, config.origin, journal, lambda: config.trusted_key, hint)
    gate.install(app)

    @app.after_request
    def send_to_coordinator(response: Response) -> Response:
        if response.mimetype != "text/html" or request.endpoint == "sign_in":
            return response
        query = request.args.to_dict()
        returned = query.pop(RETURNED, None)
        if response.status_code == 401 and not returned:
            back = urlencode({"next": f"{request.path}?{urlencode({**query, RETURNED: 1})}"})
            return redirect(f"{config.coordinator_origin}/visit/{config.name}?{back}")
        if response.status_code == 200 and returned:
            return redirect(f"{config.origin}{request.path}?{urlencode(query)}".removesuffix("?"))
        return response

    return gate


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
