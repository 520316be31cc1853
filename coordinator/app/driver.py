"""Performs a workspace's next effects and appends what came of them. Anyone may run it at any time."""

from collections import defaultdict
from collections.abc import Generator
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial

from coordinator.adapters.providers.calls import Heard, ProviderCalls
from coordinator.adapters.providers.client import Silence, Verified
from coordinator.domain.effects import Effect, Outcome, changing_outcomes, next_effects
from coordinator.domain.events.answers import ProviderAnswered, ProviderSilent
from coordinator.domain.reservation import Finding, Reservation
from coordinator.domain.workspace import Workspace
from shared.journal.store import Store
from shared.protocol.messages import Answer
from shared.protocol.offers import Offer

# Answers that arrive this close together share one append, while a slow provider holds up no other.
BATCH_SECONDS = 0.05
Calls = list[Future[Heard]]
Rounds = Generator[Calls, None, Workspace]


class Driver:
    def __init__(self, store: Store[Workspace], calls: ProviderCalls) -> None:
        self._store = store
        self._calls = calls
        self.lanes = calls.lanes

    def drive(self, workspace: str) -> Workspace:
        """Go on until every owed call has been tried once. What stays unanswered is left to the sweep."""
        for calls in self.rounds(workspace):
            wait(calls, BATCH_SECONDS)
        return self._store.load(workspace)

    def rounds(self, workspace: str, fresh: Workspace | None = None) -> Rounds:
        """`drive`, with the waiting left to the caller: each round yields the calls that are under way.

        `fresh` is the state that the caller has just appended, in which no reaction can be due.
        """
        tried = set()
        pending: dict[Future[Heard], Effect] = {}
        state = fresh or self._store.change(workspace, "system", lambda state: ())
        while True:
            owed = defaultdict(list)
            for effect in next_effects(state, self._store.clock()):
                if effect.key not in tried:
                    tried.add(effect.key)
                    owed[effect.reservation.offer.provider].append(effect)
            for name, effects in owed.items():
                asked = [(each.tool, each.arguments) for each in effects]
                pending.update(
                    zip(self._calls.start(workspace, state.providers[name], asked), effects, strict=True)
                )
            if not pending:
                return state
            yield list(pending)
            done = [future for future in pending if future.done()]
            outcomes = [_outcome(pending.pop(future), future.result()) for future in done]
            state = self._store.change(
                workspace, "system", partial(changing_outcomes, outcomes=outcomes), likely=state
            )

    def perform(self, state: Workspace, effect: Effect) -> Outcome:
        provider = state.providers[effect.reservation.offer.provider]
        return _outcome(effect, self._calls.make(state.id, provider, (effect.tool, effect.arguments)))


def _outcome(effect: Effect, heard: Heard) -> Outcome:
    reservation, result = effect.reservation, heard.result
    if isinstance(result, Verified):
        skew = result.answer.excess_skew(heard.sent, heard.received)
        terms = other_terms(reservation, result.answer, terms_in(result))
        try:
            return answer_event(reservation.ref, result, terms, skew)
        except Silence as silence:
            result = silence
    return ProviderSilent(
        ref=reservation.ref,
        provider=reservation.offer.provider,
        tool=effect.tool,
        cause=str(result),
        calls=result.calls,
    )


def answer_event(ref: str, verified: Verified, terms: Offer | None = None, skew: int = 0) -> ProviderAnswered:
    answer = verified.answer
    if answer.status is None:
        raise Silence(f"{answer.provider} did not say what became of the reservation.")
    finding = Finding(
        tool=answer.tool,
        status=answer.status,
        at=answer.at,
        refusal=verified.refusal,
        terms_hash=answer.terms_hash,
        held_until=answer.held_until,
        fee=answer.fee,
        confirmation=answer.confirmation,
        epoch=answer.epoch,
    )
    return ProviderAnswered(
        ref=ref,
        provider=answer.provider,
        finding=finding,
        signature=verified.signature,
        route=verified.route,
        calls=verified.calls,
        other_terms=terms,
        skew=skew,
    )


def terms_in(verified: Verified) -> Offer | None:
    with suppress(ValueError, KeyError, TypeError):
        return Offer.model_validate(verified.data["terms"])
    return None


def other_terms(reservation: Reservation, found: Finding | Answer, told: Offer | None) -> Offer | None:
    """A hold must be of the offer that was asked for; a booking may have been moved to another."""
    known, is_booked = reservation.offer, found.status == "confirmed"
    if told is None or told == known or told.terms_hash() != found.terms_hash:
        return None
    is_comparable = (told.provider, told.currency, told.standing) == (known.provider, known.currency, False)
    return (
        told if is_comparable and (is_booked or (found.tool, told.id) == ("hold_offer", known.id)) else None
    )
