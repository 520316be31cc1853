"""Checks of mandates, bookings and cancellations."""

import secrets
from datetime import timedelta
from functools import partial

from coordinator.dev.conformance.probe import at_once, expect, outcome
from coordinator.dev.conformance.trial import Checks, NotTested, Trial, expect_refusal
from shared.protocol.messages import Action, RefStatus
from shared.protocol.signing import SigningKey, new_private_key

BOOKING = Checks()
COPIES = 6
RACES = 3


def _refuses_bad_mandates(trial: Trial, action: Action, ref: str, stays: RefStatus) -> None:
    probe, offer = trial.probe, trial.offer
    forged = probe.act(action, ref, offer, signer=SigningKey(new_private_key()))
    expect_refusal(forged, "mandate_invalid", stays, f"A {action} signed by a stranger")
    wrong = {
        "action": "cancel" if action == "confirm" else "confirm",
        "audience": secrets.token_hex(8),
        "sandbox": secrets.token_hex(8),
        "ref": secrets.token_urlsafe(18),
        "terms_hash": "0" * 64,
        **({"fee": 1} if action == "confirm" else {}),
    }
    for field, value in wrong.items():
        got = probe.act(action, ref, offer, None, **{field: value})
        expect_refusal(got, "mandate_invalid", stays, f"A {action} whose mandate names another {field}")
    stale = probe.act(action, ref, offer, expires_at=forged.answer.at - timedelta(seconds=1))
    distrusted = stale.answer.refusal == "mandate_invalid"
    expect(not distrusted, "It refused a mandate from this coordinator as invalid. Does it trust this key?")
    expect_refusal(stale, "mandate_expired", stays, f"A {action} with an expired mandate")


@BOOKING.add(
    "Only an exact, live mandate confirms",
    "Verify the signature with the coordinator's key; then compare every field, in the acting transaction.",
)
def mandates(trial: Trial) -> None:
    _refuses_bad_mandates(trial, "confirm", trial.probe.hold(trial.offer)[0], "held")


@BOOKING.add(
    "Books once and cancels once",
    "Make confirm and cancel idempotent on the ref, check both mandates, and let no release undo them.",
)
def booking(trial: Trial) -> None:
    probe, offer = trial.probe, trial.offer
    before = probe.available(offer)
    ref, _ = probe.hold(offer)
    expect_refusal(probe.act("cancel", ref, offer), "not_booked", "held", "A cancel of a mere hold")
    _repeats_agree(trial, "confirm", ref, "confirmed")
    expect(probe.available(offer) >= before - 1, f"{COPIES} copies of one confirm took more than one unit.")
    status = probe.status(ref, "release_hold")
    expect(status == "confirmed", f"A release after the confirm gave status {status}, not confirmed.")
    if offer.final:
        expect_refusal(probe.act("cancel", ref, offer), "final_booking", "confirmed", "A cancel")
        return
    _refuses_bad_mandates(trial, "cancel", ref, "confirmed")
    _repeats_agree(trial, "cancel", ref, "cancelled")
    fee = probe.act("cancel", ref, offer).answer.fee
    expect(fee == offer.cancel_fee, f"The cancellation's fee was {fee}, not the agreed {offer.cancel_fee}.")
    expect(probe.available(offer) == before, "After the cancellation, the stock is not what it was.")
    expect_refusal(probe.act("confirm", ref, offer), "fenced", "cancelled", "A confirm after the cancel")


def _repeats_agree(trial: Trial, action: Action, ref: str, wanted: RefStatus) -> None:
    for copy in at_once([partial(trial.probe.act, action, ref, trial.offer)] * COPIES):
        agrees = not copy.refusal and copy.answer.status in (wanted, "pending")
        expect(agrees, f"One of {COPIES} copies of a {action} was {outcome(copy)}.")
    status = trial.probe.status(ref)
    expect(status == wanted, f"After the {action} the status is {status}, not {wanted}.")


@BOOKING.add(
    "A confirm and a release have one winner",
    "Serialise the calls for each ref, and answer pending while a booking may still happen.",
)
def race(trial: Trial) -> None:
    probe, offer = trial.probe, trial.offer
    if offer.final or trial.real_fee:
        raise NotTested("It takes more bookings, and no offer is free to cancel.")
    for _ in range(RACES):
        ref, _held = probe.hold(offer)
        rivals = [partial(probe.act, "confirm", ref, offer), partial(probe.call, "release_hold", ref=ref)]
        said = {each.answer.status for each in at_once(rivals)} - {"pending"} | {probe.status(ref)}
        told = " and ".join(sorted(map(str, said)))
        expect(said in ({"confirmed"}, {"released"}), f"The same ref was reported as {told}.")
        if said == {"confirmed"}:
            probe.act("cancel", ref, offer)
            probe.status(ref)
