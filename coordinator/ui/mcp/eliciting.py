"""Brings the person to the approval page, where the client can open one. Its answer approves nothing."""

import secrets
from contextlib import suppress
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic_core import to_json

from shared.models import parse_json
from shared.refusal import Refusal
from shared.tools.envelope import Envelope, refused

MESSAGE = "Something waits for your approval. Open the page to read it and decide."


async def offer_page(
    context: ServerRequestContext[Any], envelope: Envelope
) -> types.InputRequiredResult | None:
    """Older protocols ask during the call. Newer ones answer with the question, and are called again."""
    can = context.session.client_capabilities
    opens_pages = can and can.elicitation and can.elicitation.url is not None
    if not opens_pages or envelope["data"].get("status") != "requires_user_action":
        return None
    page = envelope["data"]["page"]
    if context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
        with suppress(MCPError):  # The envelope has the link too.
            await context.session.elicit_url(MESSAGE, page, secrets.token_hex(8), context.request_id)
        return None
    question = types.ElicitRequest(params=types.ElicitRequestURLParams(message=MESSAGE, url=page))
    # The second call only gets this answer back. Running the tool again would reopen a rejected request.
    return types.InputRequiredResult(
        input_requests={"approval": question}, request_state=to_json(envelope).decode()
    )


def resumed(state: str) -> Envelope:
    """Only the client that sent it reads it, so one that altered it would fool only itself."""
    with suppress(Refusal):
        if isinstance(envelope := parse_json(state.encode(errors="replace")), dict) and "ok" in envelope:
            return envelope
    return refused(Refusal("invalid_input", "requestState is not one from here.", "Call again without it."))
