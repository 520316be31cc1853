"""What the MCP SDK's OAuth server asks of us. It speaks the protocol; a consent ends in an ordinary token.

Anyone may register a client, so registering stores nothing: the client's id is its signed description.
"""

import hashlib
import hmac
import secrets
import time
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlencode

from itsdangerous import BadData, URLSafeTimedSerializer
from mcp.server.auth import provider as sdk
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl

from coordinator.accounts.accounts import Accounts
from shared.canonical import sha256
from shared.models import printable
from shared.refusal import Refusal

REQUEST_SECONDS = 600
CODE_LIFETIME = timedelta(minutes=1)
TOKEN_LIFETIME = timedelta(days=90)
MAX_CLIENT_ID = 2000
_KEPT = {"redirect_uris", "token_endpoint_auth_method", "grant_types", "scope"}


class Request(NamedTuple):
    client: str
    """The digest of its id."""
    name: str
    """The client's own claim."""
    params: sdk.AuthorizationParams


class Code(sdk.AuthorizationCode):
    name: str
    consent: str
    """A credential that can be spent once."""


def _is_safe(uri: AnyUrl) -> bool:
    is_local = uri.scheme == "http" and uri.host in ("localhost", "127.0.0.1", "[::1]")
    return (uri.scheme == "https" or is_local) and uri.fragment is None


class OAuth(sdk.OAuthAuthorizationServerProvider[Code, sdk.RefreshToken, sdk.AccessToken]):
    """There are no refresh tokens: after 90 days the person is asked again."""

    def __init__(self, accounts: Accounts, origin: str, secret: bytes) -> None:
        self._accounts = accounts
        self._origin = origin
        self._secret = secret
        self._signer = URLSafeTimedSerializer(secret, signer_kwargs={"digest_method": hashlib.sha256})

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        if not all(map(_is_safe, client_info.redirect_uris or ())):
            raise sdk.RegistrationError("invalid_redirect_uri", "Use HTTPS or localhost, with no fragment.")
        kept = client_info.model_dump(mode="json", include=_KEPT)
        kept["client_name"] = printable(client_info.client_name or "")[:60].strip() or "agent"
        client_id = self._signer.dumps([client_info.client_id, kept], "client")
        if len(client_id) > MAX_CLIENT_ID or len(str(kept)) > MAX_CLIENT_ID:
            raise sdk.RegistrationError("invalid_client_metadata", "Register fewer or shorter addresses.")
        # The SDK answers with this very object.
        client_info.client_id = client_id
        client_info.client_secret = client_info.client_secret and self._client_secret(client_id)

    async def get_client(self, client_id: str) -> OAuthClientInformationFull | None:
        if not (signed := self._read(client_id, "client")):
            return None
        client = OAuthClientInformationFull(client_id=client_id, **signed[1])
        if client.token_endpoint_auth_method != "none":
            client.client_secret = self._client_secret(client_id)
        return client

    async def authorize(self, client: OAuthClientInformationFull, params: sdk.AuthorizationParams) -> str:
        if params.resource and params.resource.rstrip("/") not in (self._origin, f"{self._origin}/mcp"):
            raise sdk.AuthorizeError("invalid_target", f"Tokens from here are for {self._origin}/mcp.")
        asked = [sha256(client.client_id.encode()), client.client_name, params.model_dump(mode="json")]
        return f"{self._origin}/consent?{urlencode({'request': self._signer.dumps(asked, 'request')})}"

    def request(self, signed: str) -> Request:
        if not (asked := self._read(signed, "request", REQUEST_SECONDS)):
            message = "This request has expired, or was not made here."
            raise Refusal("invalid_input", message, "Connect again from your agent.")
        return Request(asked[0], asked[1], sdk.AuthorizationParams(**asked[2]))

    def answer(self, request: Request, person: str, *, allow: bool) -> str:
        """Where the person's browser goes next."""
        params = request.params
        outcome = {"code": self._code(request, person)} if allow else {"error": "access_denied"}
        return sdk.construct_redirect_uri(str(params.redirect_uri), state=params.state, **outcome)

    def _code(self, request: Request, person: str) -> str:
        fields = request.params.model_dump(mode="json", exclude={"state", "scopes"})
        consent = self._accounts.credentials.issue(person, "consent", secrets.token_hex(6), CODE_LIFETIME)
        fields |= {"name": request.name, "consent": consent}
        fields["expires_at"] = time.time() + CODE_LIFETIME.total_seconds()
        return self._signer.dumps([request.client, fields], "code")

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> Code | None:
        signed = self._read(authorization_code, "code")
        if not signed or signed[0] != sha256(client.client_id.encode()):
            return None
        return Code(code=authorization_code, client_id=client.client_id, scopes=[], **signed[1])

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: Code
    ) -> OAuthToken:
        if not (consent := self._accounts.credentials.spend(authorization_code.consent, "consent")):
            raise sdk.TokenError("invalid_grant", "This code has been used, or has expired.")
        label = f"{authorization_code.name} {consent.label[:6]}"
        token = self._accounts.issue_token(consent.person, label, TOKEN_LIFETIME)
        return OAuthToken(access_token=token, expires_in=int(TOKEN_LIFETIME.total_seconds()))

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> None:
        return None

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: sdk.RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        raise sdk.TokenError("unsupported_grant_type", "Ask the person again.")

    async def load_access_token(self, token: str) -> None:
        """The gate checks tokens, and the account page revokes them. The SDK is asked to do neither."""

    async def revoke_token(self, token: sdk.AccessToken | sdk.RefreshToken) -> None:
        raise sdk.TokenError("invalid_request", "Revoke it on the account page.")

    def _client_secret(self, client_id: str) -> str:
        return hmac.new(self._secret, f"client secret {client_id}".encode(), "sha256").hexdigest()

    def _read(self, signed: str, purpose: str, seconds: int | None = None) -> Any:
        try:
            return self._signer.loads(signed, seconds, salt=purpose)
        except BadData:
            return None
