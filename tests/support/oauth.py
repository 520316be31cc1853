"""An OAuth client's requests, one at a time."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlencode, urlsplit

import urllib3

CALLBACK = "http://127.0.0.1:1/back"
VERIFIER = "v" * 50
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def query(url):
    return dict(parse_qsl(urlsplit(url).query))


def ping(stack, token, body=PING, **headers):
    headers |= {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    return urllib3.request("POST", f"{stack.origin}/mcp", json=body, headers=headers)


def register(stack, callback=CALLBACK, method="none"):
    described = {"redirect_uris": [callback], "token_endpoint_auth_method": method}
    return urllib3.request("POST", f"{stack.origin}/register", json=described).json()


def authorization_url(stack, client, **changes):
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
    asked = {"client_id": client["client_id"], "response_type": "code", "code_challenge": challenge}
    asked |= {"code_challenge_method": "S256", "state": "s"}
    return f"{stack.origin}/authorize?{urlencode(asked | changes)}"


def exchange(stack, client, code, **changes):
    fields = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
    fields |= {"client_id": client["client_id"], **changes}
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    return urllib3.request("POST", f"{stack.origin}/token", body=urlencode(fields), headers=form).json()
