"""Lets an ASGI app, which is what the MCP SDK makes, answer the Flask request under way."""

from typing import Any

from flask import Response, request


async def answer_with(app: Any) -> Response:
    """Flask reads the body, so its limit holds. The answer is sent whole, so nothing can stream."""
    import httpx2

    headers = [
        (name.encode(), value.encode("latin-1"))
        for name, value in request.headers
        if name.lower() not in ("content-length", "transfer-encoding")
    ]
    url = httpx2.URL(f"{request.scheme}://{request.host}{request.path}", query=request.query_string or None)
    asked = httpx2.Request(request.method, url, headers=headers, content=request.get_data())
    answer = await httpx2.ASGITransport(app).handle_async_request(asked)
    return Response(await answer.aread(), answer.status_code, answer.headers.multi_items())
