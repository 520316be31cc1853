"""What the audit takes as proof: a signature, or the person's consent."""

from collections.abc import Mapping
from typing import TypeVar

from coordinator.accounts.proof import (
    Proof,
    key_name,
)
from coordinator.domain.workspace import PinnedProvider
from shared.journal.approvals import (
    How,
)
from shared.journal.events import Stamp
from shared.models import Json, validate
from shared.protocol.signing import BadSignature, Claims, PublicKey

C = TypeVar("C", bound=Claims)


class Unproven(Exception):
    pass


def require(condition: object, breach: str) -> None:
    if not condition:
        raise Unproven(breach)


class Proofs:
    def __init__(self, providers: Mapping[str, PinnedProvider]) -> None:
        self._providers = providers
        self._keys: dict[str, PublicKey] = {}

    def consent(
        self, stamp: Stamp, how: How, given: Json | None, decision: Json, providers: list[str]
    ) -> str | None:
        """The passkey that signed the decision, if one did."""
        require(stamp.actor == "human", "Only the person can approve.")
        if how == "passkey":
            from coordinator.accounts.ceremonies import check_assertion

            proof = validate(Proof, given)
            check_assertion(proof, decision)
            return key_name(proof.public_key)
        is_simulated = all(self._providers[provider].sandbox for provider in providers)
        require(how == "terminal" or is_simulated, "A click or script approved a real booking.")
        return None

    def signed(self, key: str, token: str, claims: type[C], signer: str) -> C:
        try:
            if key not in self._keys:
                self._keys[key] = PublicKey(key)
            return self._keys[key].verify(token, claims)
        except BadSignature:
            raise Unproven(f"It does not bear the signature of {signer}.") from None
