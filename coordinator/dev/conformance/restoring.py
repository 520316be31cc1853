"""Checks of what a restore relies on: epochs for the provider's, and the list for the coordinator's."""

import secrets
from datetime import timedelta

from coordinator.accounts.keys import ticket
from coordinator.dev.conformance.probe import LIFETIME, NotTested, expect, outcome
from coordinator.dev.conformance.trial import Checks, Trial, expect_refusal
from shared.protocol.bookings import LIST_BOOKINGS
from shared.protocol.messages import MAX_SKEW_SECONDS, RELEASE_MANDATED
from shared.protocol.signing import SigningKey, new_private_key

RESTORING = Checks()


@RESTORING.add(
    "A mandate from before its start books nothing",
    "Sign one epoch in every answer that says held, refusals too, and refuse any other with restarted.",
)
def epochs(trial: Trial) -> None:
    probe, offer = trial.probe, trial.offer
    ref, held = probe.hold(offer)
    if not (epoch := held.answer.epoch):
        raise NotTested("It signs no epoch.")
    expect(
        probe.call("get_status", ref=ref).answer.epoch == epoch, "A look-up did not sign the hold's epoch."
    )
    if RELEASE_MANDATED in probe.manifest.capabilities:
        raise NotTested("It cannot look a ref up, so another epoch might leave one pending for good.")
    stale = probe.act("confirm", ref, offer, epoch=secrets.token_urlsafe(12))
    expect_refusal(stale, "restarted", "held", "A confirm whose mandate names another epoch")
    expect(stale.answer.epoch == epoch, "The refusal did not sign the epoch that a new mandate must name.")
    fence = probe.call("release_hold", ref=ref, epoch=epoch)
    expect(not fence.refusal, f"A release that names the epoch was {outcome(fence)}.")


@RESTORING.add(
    "Lists its bookings, to the coordinator alone",
    "Check the ticket's signature, purpose, audience and expiry; list what stands, and nothing else.",
)
def listing(trial: Trial) -> None:
    probe, offer = trial.probe, trial.offer
    if LIST_BOOKINGS not in probe.manifest.capabilities:
        raise NotTested("It has no list of bookings.")
    key, audience = probe.signer(), probe.provider.audience
    wrong = {
        "signed by a stranger": ticket(SigningKey(new_private_key()), "list", audience, LIFETIME),
        "for another purpose": ticket(key, "control", audience, LIFETIME),
        "for another audience": ticket(key, "list", secrets.token_hex(8), LIFETIME),
        "that has expired": ticket(key, "list", audience, -timedelta(seconds=2 * MAX_SKEW_SECONDS)),
    }
    for which, token in wrong.items():
        refusal = probe.call("list_bookings", ticket=token).answer.refusal
        expect(refusal == "ticket_invalid", f"A ticket {which} was not refused with ticket_invalid.")
    ref, _ = probe.hold(offer)
    expect(ref not in probe.listed(), "It lists a mere hold as a booking.")
    if trial.is_final or trial.real_fee:
        raise NotTested("The rest takes another booking, and no offer is free to cancel.")
    probe.act("confirm", ref, offer)
    expect(probe.status(ref) == "confirmed", "The booking to look for could not be made.")
    listed = probe.listed()
    expect(ref in listed, "The list lacks a booking that was just made.")
    expect(listed[ref].terms in (None, offer), "It lists other terms than were booked.")
    probe.act("cancel", ref, offer)
    expect(probe.status(ref) == "cancelled", "The booking could not be cancelled.")
    expect(ref not in probe.listed(), "It still lists a booking that was cancelled.")
