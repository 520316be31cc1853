"""One tool call, from raw arguments to a signed envelope."""

from dataclasses import dataclass

from providers.kit.outcome import Outcome
from providers.kit.provider import Provider
from shared.canonical import digest
from shared.models import Json
from shared.protocol.messages import MAX_NONCE, RELEASE_MANDATED, Answer
from shared.refusal import Refusal
from shared.tools.envelope import Envelope, Reply, accepted, refused
from shared.tools.registry import Toolset

SUMMARIES = {
    "none": "This ref has not been seen.",
    "held": "Held, not booked.",
    "pending": "Under way; the outcome is not yet certain. Ask again with get_status.",
    "confirmed": "Booked.",
    "expired": "The hold has lapsed.",
    "released": "Released. This ref can never be held or confirmed.",
    "cancelled": "The booking is cancelled.",
}


@dataclass
class Call:
    provider: Provider
    sandbox: str | None
    outcome: Outcome | None = None

    def report(self, outcome: Outcome, *, with_terms: bool = False) -> Reply:
        """Word the outcome, and keep it for the signature."""
        self.outcome = outcome
        found, refusal = outcome.reservation, outcome.refusal
        data: Json = {"status": found.status}
        if found.terms and ((with_terms and not refusal) or found.terms_hash != found.held_hash):
            data["terms"] = found.terms.model_dump(mode="json", exclude_defaults=True)
        if refusal:
            raise Refusal(refusal.code, refusal.message, refusal.fix, data)
        if with_terms and found.held_until:
            data["held_until"] = found.held_until.isoformat()
        if outcome.is_catching_up:
            data["catching_up"] = True
        if found.confirmation:
            data["confirmation"] = found.confirmation
        if outcome.fee is not None:
            data["fee"] = outcome.fee
        return Reply(SUMMARIES[found.status], data)


def signed_answer(tools: Toolset[Call], call: Call, tool: str, arguments: object) -> Envelope:
    nonce = arguments.get("nonce") if isinstance(arguments, dict) else None
    request = None
    try:
        if isinstance(nonce, str) and len(nonce) <= MAX_NONCE:
            request = digest(arguments)  # First, so that nothing is done that could not be signed for.
        elif nonce is not None:
            raise Refusal("invalid_input", "nonce: is not short text.", f"Send up to {MAX_NONCE} characters.")
        envelope = accepted(tools.find(tool).run(call, arguments))
    except Refusal as refusal:
        envelope = refused(refusal)
    if request:
        envelope["signature"] = call.provider.key.sign(_claims(call, tool, str(nonce), request, envelope))
    return envelope


def _claims(call: Call, tool: str, nonce: str, request: str, envelope: Envelope) -> Answer:
    about: Json
    if outcome := call.outcome:
        found = outcome.reservation
        is_in_doubt = found.unfinished == "confirm" and RELEASE_MANDATED in call.provider.capabilities
        about = {
            "at": outcome.at,
            "ref": found.ref,
            "status": found.status,
            "terms_hash": found.terms_hash,
            "held_until": found.held_until,
            "fee": outcome.fee,
            "confirmation": found.confirmation,
            "epoch": call.provider.epoch() if found.status == "held" or is_in_doubt else None,
        }
    else:
        about = {"at": call.provider.clock(), "data": digest(envelope["data"])}
    return Answer(
        provider=call.provider.name,
        sandbox=call.sandbox,
        tool=tool,
        nonce=nonce,
        request=request,
        refusal=None if envelope["ok"] else envelope["error"]["code"],
        reason=None if envelope["ok"] else envelope["summary"][:200],
        **about,
    )
