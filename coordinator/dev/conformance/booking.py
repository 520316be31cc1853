"""Checks of mandates, bookings and cancellations."""

import secrets
import time
from datetime import timedelta
from functools import partial

from coordinator.dev.conformance.probe import SETTLE_SECONDS, NotTested, at_once, expect, outcome
from coordinator.dev.conformance.trial import Checks, Trial, expect_refusal
from shared.protocol.messages import DETAILS, KEY_AUDIENCE, Action, RefStatus, audience
from shared.protocol.signing import SigningKey, new_private_key

BOOKING = Checks()
COPIES = 6
RACES = 3


def _refuses_bad_mandates(trial: Trial, action: Action, ref: str, stays: RefStatus) -> None:
    probe, offer = trial.probe, trial.offer
    forged = probe.act(action, ref, offer, signer=SigningKey(new_private_key()))
    expect_refusal(forged, "mandate_invalid", stays, f"A {action} signed by a stranger")
    wrong: dict[str, object] = {
        "action": "cancel" if action == "confirm" else "confirm",
        "audience": secrets.token_hex(8),
        "sandbox": secrets.token_hex(8),
        "ref": secrets.token_urlsafe(18),
        "terms_hash": "0" * 64,
    }
    if action == "confirm" or probe.manifest.protocol == 1:
        wrong["fee"] = trial.fee + 1
    elif trial.fee:
        cheap = probe.act(action, ref, offer, fee=trial.fee - 1)
        expect_refusal(cheap, "fee_not_approved", stays, "A cancel approved for less than its fee")
    if KEY_AUDIENCE in probe.manifest.capabilities:
        namesake = audience(probe.provider.name, SigningKey(new_private_key()).public.text)
        got = probe.act(action, ref, offer, audience=namesake)
        expect_refusal(got, "mandate_invalid", stays, f"A {action} meant for a namesake with another key")
    for field, value in wrong.items():
        got = probe.act(action, ref, offer, None, None, **{field: value})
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
    "Only the approved details are taken",
    "Declare `details` with its schema, and compare the digest of what is sent with the mandate's.",
)
def details(trial: Trial) -> None:
    probe, asked = trial.probe, trial.probe.manifest.details
    expect(
        bool(asked) == (DETAILS in probe.manifest.capabilities),
        "It has the capability or a schema, not both.",
    )
    if not asked or not asked.properties:
        raise NotTested("It asks for no details.")
    name = next(iter(asked.properties))
    swapped = probe.details | {name: "another@example.org"}
    got = probe.act("confirm", probe.hold(trial.offer)[0], trial.offer, send=swapped)
    expect_refusal(got, "mandate_invalid", "held", f"A confirm with another {name} than was approved")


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
    _stays_booked(trial, ref)
    status = probe.status(ref, "release_hold")
    expect(status == "confirmed", f"A release after the confirm gave status {status}, not confirmed.")
    if trial.is_final:
        expect_refusal(probe.act("cancel", ref, offer), "final_booking", "confirmed", "A cancel")
        return
    _refuses_bad_mandates(trial, "cancel", ref, "confirmed")
    _repeats_agree(trial, "cancel", ref, "cancelled")
    fee = probe.act("cancel", ref, offer).answer.fee
    expect(fee == trial.fee, f"The cancellation's fee was {fee}, not the agreed {trial.fee}.")
    expect(probe.available(offer) == before, "After the cancellation, the stock is not what it was.")
    expect_refusal(probe.act("confirm", ref, offer), "fenced", "cancelled", "A confirm after the cancel")


def _stays_booked(trial: Trial, ref: str) -> None:
    """Waits until the look-up rests on the business's own records."""
    probe, deadline = trial.probe, time.monotonic() + SETTLE_SECONDS
    code = probe.act("confirm", ref, trial.offer).answer.confirmation
    while True:
        found = probe.call("get_status", ref=ref)
        _expect_in_records(found.answer.status, ref)
        is_same = found.answer.terms_hash == trial.offer.terms_hash()
        expect(is_same, "A look-up just after the booking signed other terms than were booked.")
        expect(code in (None, found.answer.confirmation), "A look-up gave another confirmation code.")
        if not (isinstance(found.data, dict) and found.data.get("catching_up")):
            return
        expect(
            time.monotonic() < deadline, f"After {SETTLE_SECONDS} s its own records do not show the booking."
        )
        time.sleep(0.2)


def _expect_in_records(status: RefStatus | None, ref: str) -> None:
    expect(
        status == "confirmed",
        f"A look-up says that the booking just made, {ref}, is {status}; see whether it still stands. "
        "With the kit, `find` must show a booking within `lag_seconds`.",
    )


def _repeats_agree(trial: Trial, action: Action, ref: str, wanted: RefStatus) -> None:
    # From protocol 2 the mandate's fee is a ceiling, and only the fee that applies may be charged.
    spare = {"fee": trial.fee + 1} if action == "cancel" and trial.probe.manifest.protocol > 1 else {}
    for copy in at_once([partial(trial.probe.act, action, ref, trial.offer, None, None, **spare)] * COPIES):
        agrees = not copy.refusal and copy.answer.status in (wanted, "pending")
        expect(agrees, f"One of {COPIES} copies of a {action} was {outcome(copy)}.")
    status = trial.probe.status(ref)
    if action == "confirm" and status == "cancelled":
        _expect_in_records(status, ref)
    expect(status == wanted, f"After the {action} the status is {status}, not {wanted}.")


@BOOKING.add(
    "A confirm and a release have one winner",
    "Serialise the calls for each ref, and answer pending while a booking may still happen.",
)
def race(trial: Trial) -> None:
    probe, offer = trial.probe, trial.offer
    if trial.is_final or trial.real_fee:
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
