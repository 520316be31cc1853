"""What is kept of a passkey's answer, so that it can be checked again with no server."""

from shared.canonical import sha256
from shared.models import Json, Model
from shared.refusal import Refusal


class Proof(Model):
    origin: str
    public_key: str
    assertion: Json


def approval_decision(approval: str, fingerprint: str, all_or_nothing: bool = False) -> Json:
    """Stored proofs sign the digest of this, so its shape never changes."""
    scope = {"all_or_nothing": True} if all_or_nothing else {}
    return {"action": "approve", "approval": approval, "fingerprint": fingerprint, **scope}


def settlement_decision(workspace: str, mandate: str | None, booked: bool, reason: str) -> Json:
    """The mandate names the one step that is settled. Only its digest goes to the browser."""
    step = sha256((mandate or "").encode())
    return {"action": "settle", "workspace": workspace, "step": step, "booked": booked, "reason": reason}


def record_decision(workspace: str, mandate: str | None, outcome: str, confirmation: str, note: str) -> Json:
    said = {"outcome": outcome, "confirmation": confirmation, "note": note}
    return {"action": "record", "workspace": workspace, "step": sha256((mandate or "").encode()), **said}


def key_decision(provider: str, key: str) -> Json:
    return {"action": "accept-key", "provider": provider, "key": key}


def key_name(public_key: str) -> str:
    """A passkey's key can be hundreds of characters long; people compare this instead."""
    return sha256(public_key.encode())


def not_accepted(cause: str) -> Refusal:
    message = f"The passkey's answer was not accepted: {cause.removesuffix('.')}."
    return Refusal("passkey_refused", message, "Try again on the page.")
