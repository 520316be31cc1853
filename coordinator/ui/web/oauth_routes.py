"""The MCP SDK's OAuth endpoints, and the page on which a person lets an agent in."""

from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit

from flask import Blueprint, Response, render_template, request

from coordinator.app.services import Services
from coordinator.ui.web.asgi import answer_with
from shared.models import Model, printable, validate
from shared.refusal import Refusal
from shared.tools.envelope import Reply, accepted
from shared.web.gate import Gate
from shared.web.site import envelope_response, json_body

if TYPE_CHECKING:
    from coordinator.accounts.oauth import OAuth


class Answer(Model):
    allow: bool


def oauth_routes(services: Services, gate: Gate) -> Blueprint:
    routes, origin = Blueprint("oauth", __name__), services.settings.origin

    @cache  # The SDK takes a second to import, which start-up must not wait for.
    def oauth() -> "OAuth":
        from coordinator.accounts.oauth import OAuth

        return OAuth(services.accounts, origin, services.accounts.oauth_secret.encode())

    @cache
    def endpoints() -> Any:
        from mcp.server.auth.routes import create_auth_routes, create_protected_resource_routes
        from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
        from pydantic import AnyHttpUrl
        from starlette.applications import Starlette

        # Issuers are compared as text, and this model alone adds no slash.
        issuer = AuthSettings.model_validate({"issuer_url": origin, "resource_server_url": None}).issuer_url
        try:
            server = create_auth_routes(oauth(), issuer, None, ClientRegistrationOptions(enabled=True))
        except ValueError:
            raise Refusal("not_found", "OAuth needs HTTPS, or localhost.", "Use a bearer token.") from None
        resource = create_protected_resource_routes(AnyHttpUrl(f"{origin}/mcp"), [issuer], None, "Planpact")
        return Starlette(routes=[*server, *resource])

    @routes.get("/.well-known/oauth-authorization-server")
    @routes.get("/.well-known/oauth-protected-resource/mcp")
    @routes.post("/register")
    @routes.post("/token")
    def by_the_sdk() -> Response:
        import anyio

        return anyio.run(answer_with, endpoints())

    @routes.get("/authorize")
    def authorize() -> Response:
        """Anyone can register any address, so an error that went back to it would be an open redirect."""
        gate.person()
        response = by_the_sdk()
        if response.location and not response.location.startswith(f"{origin}/consent?"):
            cause = parse_qs(urlsplit(response.location).query).get("error_description", [""])[-1]
            message = f"The agent's request is faulty: {printable(cause[:200])}"
            raise Refusal("invalid_input", message, "Connect again from your agent.")
        return response

    @routes.route("/consent", methods=["GET", "POST"])
    def consent() -> Response | str:
        person, asked = gate.person().person, oauth().request(request.args.get("request", ""))
        if request.method != "POST":
            host = asked.params.redirect_uri.host
            return render_template("coordinator/consent.html", person=person, name=asked.name, host=host)
        target = oauth().answer(asked, person, allow=validate(Answer, json_body()).allow)
        return envelope_response(accepted(Reply("Go back to your agent.", {"next": target})))

    return routes
