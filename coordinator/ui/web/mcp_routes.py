"""MCP over Streamable HTTP. It keeps no sessions, so any replica can answer any request."""

from contextvars import Context

from flask import Blueprint, Flask, Response, request
from werkzeug.test import Client as WsgiClient

from coordinator.ui.web.asgi import answer_with
from planpact import Client
from shared.refusal import Refusal
from shared.web.gate import Gate, bearer_token


class _InProcess(Client):
    """Enters by the routes that every agent uses, so MCP has no authorisation of its own to get wrong."""

    def __init__(self, app: Flask, origin: str, token: str) -> None:
        super().__init__(origin, token)
        self._wsgi = WsgiClient(app, use_cookies=False)

    def _exchange(self, path: str, body: object) -> bytes:
        # An empty context, or Flask would share `g` with the request that carries this one.
        return Context().run(
            lambda: self._wsgi.post(path, base_url=self.url, json=body, headers=self._headers).get_data()
        )


def mcp_routes(app: Flask, origin: str, gate: Gate) -> Blueprint:
    routes = Blueprint("mcp", __name__)

    @routes.route("/mcp", methods=["GET", "POST", "DELETE"])
    def mcp() -> Response:
        if gate.identity().kind == "session":
            raise Refusal("signed_out", "MCP needs a bearer token.", "Make one on your account page.")
        if request.method != "POST":
            return Response(status=405, headers={"Allow": "POST"})
        # The SDK takes a second to import, which start-up must not wait for.
        import anyio

        from coordinator.ui.mcp.bridge import Bridge
        from coordinator.ui.mcp.server import over_http

        client = _InProcess(app, origin, bearer_token())

        async def answer() -> Response:
            request.get_data()  # Out here, a body that is too large is refused as itself, not in a group.
            async with over_http(Bridge(lambda: client)) as asgi:
                return await answer_with(asgi)

        return anyio.run(answer)

    @routes.after_request
    def point_to_oauth(response: Response) -> Response:
        if response.status_code == 401:
            metadata = f"{origin}/.well-known/oauth-protected-resource/mcp"
            response.headers["WWW-Authenticate"] = f'Bearer resource_metadata="{metadata}"'
        return response

    return routes
