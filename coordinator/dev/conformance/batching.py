"""The check of the capability `batch`. It books nothing."""

import secrets

from coordinator.dev.conformance.probe import NotTested, expect, outcome
from coordinator.dev.conformance.trial import Checks, Trial, expect_refusal
from shared.protocol.batch import BATCH

BATCHING = Checks()


@BATCHING.add(
    "Each call of a batch has its own outcome",
    "Answer POST /tools with one line for each call, holding the signed answer that it would get alone.",
)
def batch(trial: Trial) -> None:
    probe, offer = trial.probe, trial.offer
    if BATCH not in probe.manifest.capabilities:
        raise NotTested("It takes no batches.")
    held, fenced, unseen = probe.new_ref(), probe.new_ref(), probe.new_ref()
    unsold, forged, hold, fence = probe.batch(
        ("hold_offer", {"ref": probe.new_ref(), "offer": secrets.token_hex(8)}),
        ("confirm_hold", {"ref": unseen, "mandate": "not.a.mandate"}),
        ("hold_offer", {"ref": held, "offer": offer.id}),
        ("release_hold", {"ref": fenced}),
    )
    expect(unsold.refusal, f"In a batch, a hold on an unknown offer was {outcome(unsold)}.")
    expect_refusal(forged, "mandate_invalid", "none", "In a batch, a confirm with no genuine mandate")
    for got, ref, wanted in ((hold, held, "held"), (fence, fenced, "released")):
        what = f"Beside calls that were refused, a {got.answer.tool}"
        expect(got.answer.status in (wanted, "pending") and not got.refusal, f"{what} was {outcome(got)}.")
        expect(probe.status(ref) == wanted, f"{what} was answered, but the ref is not {wanted}.")
