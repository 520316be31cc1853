"""A passkey in software, which can also answer in the ways that a real one would not."""

import hashlib
import json
import secrets

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from webauthn.helpers import bytes_to_base64url as text
from webauthn.helpers import encode_cbor

PRESENT, VERIFIED, ATTESTED = 0x01, 0x04, 0x40


class Authenticator:
    """Like most synced passkeys it keeps no counter, so only the challenge can stop a replay."""

    def __init__(self, origin):
        self.origin = origin
        self._id = secrets.token_bytes(16)
        self._key = Ed25519PrivateKey.generate()

    def create(self, options, flags=PRESENT | VERIFIED):
        key = encode_cbor({1: 1, 3: -8, -1: 6, -2: self._key.public_key().public_bytes_raw()})
        credential = bytes(16) + len(self._id).to_bytes(2) + self._id + key
        data = _authenticator_data(options["rp"]["id"], flags | ATTESTED) + credential
        attestation = encode_cbor({"fmt": "none", "attStmt": {}, "authData": data})
        client = _client_data("create", options, self.origin)
        return self._credential(clientDataJSON=client, attestationObject=attestation)

    def get(self, options, flags=PRESENT | VERIFIED, origin=None):
        data = _authenticator_data(options["rpId"], flags)
        client = _client_data("get", options, origin or self.origin)
        signature = self._key.sign(data + hashlib.sha256(client).digest())
        return self._credential(clientDataJSON=client, authenticatorData=data, signature=signature)

    def _credential(self, **response):
        encoded = {name: text(value) for name, value in response.items()}
        return {"id": text(self._id), "rawId": text(self._id), "type": "public-key", "response": encoded}


def _authenticator_data(rp_id, flags):
    return hashlib.sha256(rp_id.encode()).digest() + bytes([flags]) + bytes(4)


def _client_data(ceremony, options, origin):
    fields = {"type": f"webauthn.{ceremony}", "challenge": options["challenge"], "origin": origin}
    return json.dumps(fields).encode()
