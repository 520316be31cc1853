"""Checks of holds and the fence. A provider that passes them books nothing."""

import time
from functools import partial

from coordinator.dev.conformance.probe import NotTested, at_once, expect, outcome
from coordinator.dev.conformance.trial import Checks, Trial, expect_refusal
from shared.protocol.offers import MAX_QUANTITY, Offer

HOLDING = Checks()
RIVALS = 8


@HOLDING.add("A repeated hold is the same hold", "Store each hold under its ref, and answer repeats from it.")
def replay(trial: Trial) -> None:
    probe, offer = trial.probe, trial.offer
    before = probe.available(offer)
    ref, first = probe.hold(offer)
    terms = Offer.model_validate(first.data.get("terms") if isinstance(first.data, dict) else None)
    expect(terms == offer, "The hold's terms are not those that the search listed.")
    expect(first.answer.terms_hash == offer.terms_hash(), "The signed terms_hash is not that of the terms.")
    until = first.answer.held_until
    expect(until and until > first.answer.at, "The hold has no deadline in the future.")
    again = probe.call("hold_offer", ref=ref, offer=offer.id)
    expect(outcome(again) == outcome(first), f"The repeat was {outcome(again)}.")
    expect(again.answer.held_until == until, "The repeat moved the deadline.")
    expect(probe.available(offer) >= before - 1, "The repeat took more stock.")


@HOLDING.add("A ref keeps its first body", "Compare offer and quantity with those stored under the ref.")
def changed_body(trial: Trial) -> None:
    ref, first = trial.probe.hold(trial.offer)
    for change in ({"quantity": 2}, {"offer": "another-offer"}):
        changed = trial.probe.call("hold_offer", **{"ref": ref, "offer": trial.offer.id, **change})
        expect_refusal(changed, "ref_mismatch", "held", f"The same ref with another {next(iter(change))}")
        expect(changed.answer.terms_hash == first.answer.terms_hash, "The first hold's terms changed.")


@HOLDING.add(
    "A released ref stays closed",
    "Record every release, also of a ref not seen yet, and refuse later holds and confirms with fenced.",
)
def fence(trial: Trial) -> None:
    probe, offer = trial.probe, trial.offer
    before = probe.available(offer)
    for ref, which in ((probe.new_ref(), "an unseen ref"), (probe.hold(offer)[0], "a hold")):
        status = probe.status(ref, "release_hold")
        expect(status == "released", f"Releasing {which} gave status {status}.")
        late = probe.call("hold_offer", ref=ref, offer=offer.id)
        expect_refusal(late, "fenced", "released", f"A hold after the release of {which}")
        late = probe.act("confirm", ref, offer)
        expect_refusal(late, "fenced", "released", f"A confirm after the release of {which}")
    expect(probe.available(offer) >= before, "The release did not free the stock.")


@HOLDING.add("One of many gets the last units", "Count stock and take it in one transaction.")
def last_slot(trial: Trial) -> None:
    probe, offer = trial.probe, trial.offer
    left = probe.available(offer)
    if not 0 < left <= MAX_QUANTITY:
        raise NotTested(f"{offer.id} has {left:,} units, which one hold cannot take.")
    rivals = [
        partial(probe.call, "hold_offer", ref=probe.new_ref(), offer=offer.id, quantity=left)
        for _ in range(RIVALS)
    ]
    winners = sum(each.answer.status == "held" for each in at_once(rivals))
    if not winners and left > 1:
        raise NotTested(f"It lets nobody hold all {left:,} units of {offer.id}.")
    expect(winners == 1, f"{winners} of {RIVALS} simultaneous holds got the last units.")


@HOLDING.add("A lapsed hold cannot be confirmed", "Compare the deadline with the time when confirming.")
def expiry(trial: Trial) -> None:
    probe = trial.probe
    ref, held = probe.hold(trial.offer)
    seconds = ((held.answer.held_until or held.answer.at) - held.answer.at).total_seconds()
    if seconds <= trial.wait_seconds:
        time.sleep(max(seconds, 0))
    elif probe.provider.sandbox:
        probe.control("fault", {"fault": "hold-expired"})
    else:
        raise NotTested(
            f"Holds last {seconds:,.0f} s. To wait for one to lapse, add --wait {seconds + 1:.0f}."
        )
    expect_refusal(probe.act("confirm", ref, trial.offer), "hold_expired", "expired", "A late confirm")
