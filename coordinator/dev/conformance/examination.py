"""Runs the checks in order, and clears up after each."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Literal

from pydantic import ValidationError

from coordinator.adapters.providers.client import Silence
from coordinator.adapters.providers.directory import ProviderConnected
from coordinator.dev.conformance.batching import BATCHING
from coordinator.dev.conformance.booking import BOOKING, RACES
from coordinator.dev.conformance.holding import HOLDING
from coordinator.dev.conformance.probe import Nonconformity, NotTested, Probe
from coordinator.dev.conformance.reading import READING
from coordinator.dev.conformance.restoring import RESTORING
from coordinator.dev.conformance.trial import Check, Trial
from shared.models import Model, Text, describe_errors
from shared.money import format_money
from shared.protocol.offers import Offer
from shared.protocol.signing import Signer
from shared.times import real_clock


class Result(Model):
    check: str
    title: str
    outcome: Literal["passed", "failed", "skipped"]
    detail: Text = ""
    fix: str = ""


class Report(Model):
    provider: str
    ok: bool
    """Nothing failed, and the booking checks could run."""
    results: list[Result]
    left_behind: list[str]
    """Refs that may still be held or booked."""


def examine(
    url: str,
    key: Signer,
    consent: Callable[[str], bool],
    *,
    connected: Mapping[str, ProviderConnected] | None = None,
    wait_seconds: float = 0,
    on_result: Callable[[Result], None] = lambda result: None,
) -> Report:
    """`consent` gets a warning, and says whether test holds and bookings may be made.

    `connected` has each provider that the owner has connected.
    """
    probe = Probe(url, key, connected or {})
    trial = Trial(probe, _least_costly_offer(probe), wait_seconds)
    results: list[Result] = []
    left_behind: list[str] = []

    def record(result: Result) -> None:
        results.append(result)
        on_result(result)

    for check in READING:
        record(_run(check, trial))
    if probe.provider.guarantee == "by_hand":  # It is never asked to hold or to book.
        ok = all(result.outcome != "failed" for result in results)
        return Report(provider=probe.provider.name, ok=ok, results=results, left_behind=[])
    allowed = trial.chosen is not None and consent(_warning(trial))
    for check in (*HOLDING, *BATCHING, *RESTORING, *BOOKING):
        if not allowed:
            why = "Test bookings were not allowed." if trial.chosen else "There is no offer to test with."
            record(_result(check, "skipped", why))
            continue
        try:
            record(_run(check, trial))
        finally:
            left_behind += [ref for ref in probe.refs if not _cleared(trial, ref)]
            probe.refs.clear()
    ok = allowed and probe.may_sign and all(result.outcome != "failed" for result in results)
    return Report(provider=probe.provider.name, ok=ok, results=results, left_behind=left_behind)


def _least_costly_offer(probe: Probe) -> Offer | None:
    with suppress(Nonconformity, Silence, ValidationError):  # The search check says what is wrong.
        offers = [each.terms for each in probe.search() if not each.terms.standing]
        soon = real_clock() + timedelta(hours=1)  # Its terms should stay as they are while the checks run.
        return min(
            offers,
            key=lambda offer: (
                offer.has_started(soon),
                offer.is_final_at(soon),
                offer.fee_at(soon),
                offer.price,
            ),
            default=None,
        )
    return None


def _warning(trial: Trial) -> str:
    offer, provider = trial.offer, trial.probe.provider
    if trial.is_final:
        bookings = "book it once. Every offer is final, so that booking CANNOT be cancelled"
    elif trial.real_fee:
        bookings = f"book it once and cancel it, at a FEE of {format_money(trial.fee, offer.currency)}"
    else:
        bookings = f"book it up to {RACES + 2} times, cancelling each at no cost to you"
    place = "in a scratch sandbox" if provider.sandbox else "for real"
    return (
        f"The other checks act {place} at {provider.name}, on “{offer.title}” "
        f"({format_money(offer.price, offer.currency)}). They hold all its stock for a moment, and "
        f"{bookings}. A faulty provider may book more."
    )


def _run(check: Check, trial: Trial) -> Result:
    try:
        check.run(trial)
    except NotTested as reason:
        return _result(check, "skipped", str(reason))
    except (Nonconformity, Silence) as breach:
        return _result(check, "failed", str(breach))
    except ValidationError as error:
        return _result(check, "failed", f"Its data is faulty: {describe_errors(error)}")
    return _result(check, "passed")


def _result(check: Check, outcome: Literal["passed", "failed", "skipped"], detail: str = "") -> Result:
    fix = check.fix if outcome == "failed" else ""
    return Result(check=check.run.__name__, title=check.title, outcome=outcome, detail=detail[:2000], fix=fix)


def _cleared(trial: Trial, ref: str) -> bool:
    try:
        status = trial.probe.status(ref, "release_hold")
        if status == "confirmed" and not trial.is_final:
            trial.probe.act("cancel", ref, trial.offer)
            status = trial.probe.status(ref)
    except (Silence, NotTested):
        return False
    return status in ("none", "released", "expired", "cancelled")
