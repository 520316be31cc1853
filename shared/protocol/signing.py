"""Ed25519 signatures as compact JWS over typed claims."""

import hmac
from base64 import urlsafe_b64decode
from functools import lru_cache
from typing import Annotated, ClassVar, Protocol, TypeVar

import nacl.exceptions
import nacl.signing
from joserfc import jwa, jws
from joserfc.errors import JoseError
from joserfc.jwk import OKPKey
from pydantic import Field

from shared.models import Model

ALGORITHM = "Ed25519"  # RFC 9864's name; it deprecates the looser "EdDSA".


class _Sodium(jwa.JWSAlgModel):
    """libsodium takes half of OpenSSL's time for Ed25519, and lets other threads run meanwhile."""

    name, key_type = ALGORITHM, "OKP"

    def sign(self, msg: bytes, key: OKPKey) -> bytes:
        return _sodium_signer(str(key["d"])).sign(msg).signature

    def verify(self, msg: bytes, sig: bytes, key: OKPKey) -> bool:
        try:
            _sodium_verifier(str(key["x"])).verify(msg, sig)
        except nacl.exceptions.CryptoError:
            return False
        return True


@lru_cache(maxsize=64)
def _sodium_signer(seed: str) -> nacl.signing.SigningKey:
    return nacl.signing.SigningKey(urlsafe_b64decode(seed + "="))


@lru_cache(maxsize=256)
def _sodium_verifier(x: str) -> nacl.signing.VerifyKey:
    return nacl.signing.VerifyKey(urlsafe_b64decode(x + "="))


class _Registry(jws.JWSRegistry):
    algorithms = {ALGORITHM: _Sodium()}  # noqa: RUF012


_REGISTRY = _Registry(algorithms=[ALGORITHM])

Token = Annotated[str, Field(max_length=4096)]


class Claims(Model):
    """Something that can be signed. The type goes in the header, so one kind never passes for another."""

    typ: ClassVar[str]


C = TypeVar("C", bound=Claims)


class BadSignature(Exception):
    pass


class PublicKey:
    """Written as the JWK's `x`: 43 characters of base64url."""

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self._key = OKPKey.import_key({"kty": "OKP", "crv": "Ed25519", "x": text})
        except (JoseError, ValueError) as error:
            raise BadSignature(f"{text[:50]!r} is not an Ed25519 public key") from error

    def verify(self, token: str, claims: type[C]) -> C:
        try:
            signed = jws.deserialize_compact(token, self._key, registry=_REGISTRY)
            if signed.protected.get("typ") != claims.typ:
                raise BadSignature(f"the token is not a {claims.typ}")
            return claims.model_validate_json(signed.payload)
        except (JoseError, ValueError, TypeError) as error:
            raise BadSignature(f"the token is not a {claims.typ} signed by the trusted key") from error


class SigningKey:
    def __init__(self, pem: str) -> None:
        self._key = OKPKey.import_key(pem)
        self.public = PublicKey(str(self._key.as_dict(private=False)["x"]))

    def sign(self, claims: Claims) -> str:
        header = {"alg": ALGORITHM, "typ": claims.typ}
        return jws.serialize_compact(header, claims.model_dump_json(), self._key, registry=_REGISTRY)

    def derive(self, purpose: str) -> bytes:
        """A secret that lasts as long as the key does, and tells nothing of it."""
        return hmac.digest(str(self._key.as_dict(private=True)["d"]).encode(), purpose.encode(), "sha256")


class Signer(Protocol):
    """A key, or whichever is current of several."""

    @property
    def public(self) -> PublicKey: ...

    def sign(self, claims: Claims) -> str: ...


class Verifier(Protocol):
    def verify(self, token: str, claims: type[C]) -> C: ...


def new_private_key() -> str:
    return OKPKey.generate_key("Ed25519").as_pem(private=True).decode()
