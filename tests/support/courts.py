"""The example REST service, mapped at each guarantee, and an MCP server in front of the same books."""

import runpy
import threading
import tomllib
from contextlib import contextmanager
from pathlib import Path

from tests.support.providers import serving
from tests.support.stack import eventually
from tests.support.wire import wire_to

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
TOKEN = "s3cret-of-the-courts"
create_app = runpy.run_path(str(EXAMPLES / "courts.py"))["create_app"]


def standing(app):
    return sum(each["status"] != "cancelled" for each in app.bookings)


@contextmanager
def courts_on_a_wire():
    app = create_app(TOKEN)
    answers = {}

    @app.post("/keyed-bookings")
    def keyed():
        from flask import request

        key = request.headers["Idempotency-Key"]
        if key not in answers:
            answers[key] = app.view_functions["book"]()
        return answers[key]

    with serving(lambda origin: app) as url, wire_to(url) as wire:
        yield app, wire


def mapping(url, style="look-up"):
    table = tomllib.loads((EXAMPLES / "courts.toml").read_text()) | {"url": url, "lag_seconds": 0.6}
    table["search"]["days_ahead"] = 2
    if style == "hold":
        body = {"slot": "{offer}", "courts": "{quantity}", "reference": "{ref}", "provisional": True}
        table["hold"], table["release"] = {"call": "POST /bookings", "body": body}, table["cancel"]
        table["book"] = {"call": "PATCH /bookings/{confirmation}", "body": {"name": "{details.name}"}}
        table["find"]["held"] = "status == 'provisional'"
    if style in ("key", "neither"):
        del table["book"]["body"]["reference"]
        table["find"] = {"call": "GET /bookings/{confirmation}", "cancelled": table["find"]["cancelled"]}
    if style == "key":
        table["book"] |= {"call": "POST /keyed-bookings", "headers": {"Idempotency-Key": "{ref}"}}
    return table


def mcp_server(app):
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    server = MCPServer("courts", log_level="CRITICAL")

    def rest(method, path, **options):
        reply = app.test_client().open(
            path, method=method, headers={"Authorization": f"Bearer {TOKEN}"}, **options
        )
        if reply.status_code >= 400:
            raise ToolError(reply.json["error"])
        return reply.json

    @server.tool()
    def list_slots(first: str, last: str, page: int = 1):
        return rest("GET", "/slots", query_string={"from": first, "to": last, "page": page})

    @server.tool()
    def book_slot(slot: int, courts: int, reference: str, name: str):
        return rest(
            "POST", "/bookings", json={"slot": slot, "courts": courts, "reference": reference, "name": name}
        )

    @server.tool()
    def find_bookings(reference: str):
        return rest("GET", "/bookings", query_string={"reference": reference})

    @server.tool()
    def cancel_booking(code: str):
        return rest("DELETE", f"/bookings/{code}")

    return server


def mcp_mapping(**where):
    table = mapping("") | {"kind": "mcp"}
    del table["url"], table["search"]["query"], table["find"]["query"]
    table["search"] |= {
        "call": "list_slots",
        "arguments": {"first": "{first_day}", "last": "{last_day}", "page": "{page}"},
    }
    table["book"] |= {"call": "book_slot", "arguments": table["book"].pop("body")}
    table["book"]["declined"] = ["contains(error, 'taken')"]
    table["find"] |= {"call": "find_bookings", "arguments": {"reference": "{ref}"}}
    table["cancel"] = {"call": "cancel_booking", "arguments": {"code": "{confirmation}"}}
    return table | where


@contextmanager
def mcp_courts_on_a_wire():
    import uvicorn

    app = create_app(TOKEN)
    inner = mcp_server(app).streamable_http_app(json_response=True, stateless_http=True)

    async def guarded(scope, receive, send):
        if scope["type"] == "http" and (b"authorization", f"Bearer {TOKEN}".encode()) not in scope["headers"]:
            await send({"type": "http.response.start", "status": 401})
            await send({"type": "http.response.body"})
        else:
            await inner(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(guarded, "127.0.0.1", 0, log_level="critical"))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        eventually(lambda: server.started)
        with wire_to(f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}") as wire:
            yield app, wire
    finally:
        server.should_exit = True
        thread.join()


if __name__ == "__main__":
    import os

    assert os.environ["COURTS_KEY"] == TOKEN
    mcp_server(create_app(TOKEN)).run()
