"""WebAuthn's two ceremonies. The library is slow to import, so this module is loaded on first use."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import webauthn
from webauthn import helpers
from webauthn.helpers import structs
from webauthn.helpers.exceptions import WebAuthnException

from coordinator.accounts import challenges
from coordinator.accounts.proof import Proof, not_accepted
from shared.models import Json, printable

_VERIFIED = structs.UserVerificationRequirement.REQUIRED
_TIMEOUT_MS = int(challenges.LIFETIME.total_seconds() * 1000)


class Attested(NamedTuple):
    challenge: bytes
    id: str
    public_key: str
    sign_count: int


class Asserted(NamedTuple):
    challenge: bytes
    sign_count: int


def creation_options(
    origin: str, person: str, handle: bytes, challenge: bytes, enrolled: Iterable[str]
) -> Json:
    options = webauthn.generate_registration_options(
        rp_id=_host(origin),
        rp_name="Planpact",
        user_id=handle,
        user_name=f"{person} at {origin}",
        challenge=challenge,
        timeout=_TIMEOUT_MS,
        authenticator_selection=structs.AuthenticatorSelectionCriteria(
            resident_key=structs.ResidentKeyRequirement.PREFERRED, user_verification=_VERIFIED
        ),
        exclude_credentials=_descriptors(enrolled),
    )
    return helpers.options_to_json_dict(options)


def request_options(origin: str, challenge: bytes, enrolled: Iterable[str]) -> Json:
    options = webauthn.generate_authentication_options(
        rp_id=_host(origin),
        challenge=challenge,
        timeout=_TIMEOUT_MS,
        allow_credentials=_descriptors(enrolled),
        user_verification=_VERIFIED,
    )
    return helpers.options_to_json_dict(options)


def check_attestation(attestation: Json, origin: str, decision: Json) -> Attested:
    with _as_refusal():
        credential = helpers.parse_registration_credential_json(attestation)
        challenge = _challenge_for(decision, credential.response.client_data_json)
        made = webauthn.verify_registration_response(
            credential=credential,
            expected_challenge=challenge,
            expected_rp_id=_host(origin),
            expected_origin=origin,
            require_user_verification=True,
        )
    name, key = map(helpers.bytes_to_base64url, (made.credential_id, made.credential_public_key))
    return Attested(challenge, name, key, made.sign_count)


def check_assertion(proof: Proof, decision: Json, last_count: int = 0) -> Asserted:
    """That this key signed this decision, at this origin, for a verified user. Works offline."""
    with _as_refusal():
        credential = helpers.parse_authentication_credential_json(proof.assertion)
        challenge = _challenge_for(decision, credential.response.client_data_json)
        checked = webauthn.verify_authentication_response(
            credential=credential,
            expected_challenge=challenge,
            expected_rp_id=_host(proof.origin),
            expected_origin=proof.origin,
            credential_public_key=helpers.base64url_to_bytes(proof.public_key),
            credential_current_sign_count=last_count,
            require_user_verification=True,
        )
    return Asserted(challenge, checked.new_sign_count)


def user_handle(assertion: Json) -> bytes | None:
    with _as_refusal():
        return helpers.parse_authentication_credential_json(assertion).response.user_handle


def _challenge_for(decision: Json, client_data: bytes) -> bytes:
    challenge = helpers.parse_client_data_json(client_data).challenge
    if not challenges.names(challenge, decision):
        raise not_accepted("it answers another decision")
    return challenge


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except (WebAuthnException, ValueError, TypeError, LookupError) as error:
        raise not_accepted(printable(str(error)[:200])) from error


def _host(origin: str) -> str:
    return urlsplit(origin).hostname or ""


def _descriptors(ids: Iterable[str]) -> list[structs.PublicKeyCredentialDescriptor]:
    return [structs.PublicKeyCredentialDescriptor(helpers.base64url_to_bytes(each)) for each in ids]
