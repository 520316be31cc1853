"""Performs a workspace's next effects and appends what came of them. Anyone may run it at any time."""

from collections.abc import Generator
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial

from coordinator.adapters.providers.client import ProviderClient, Silence, Verified
from coordinator.adapters.providers.lanes import Lanes
from coordinator.domain.effects import Effect, Outcome, changing_outcomes, next_effects
from coordinator.domain.events.answers import ProviderAnswered, ProviderSilent
from coordinator.domain.reservation import Finding, Reservation
from coordinator.domain.workspace import Workspace
from shared.journal.store import Store
from shared.protocol.messages import Answer
from shared.protocol.offers import Offer

# Answers that arrive this close together share one append, while a slow provider holds up no other.
BATCH_SECONDS = 0.05
Calls = list[Future[Outcome]]
Rounds = Generator[Calls, None, Workspace]


class Driver:
    def __init__(self, store: Store[Workspace], client: ProviderClient, lanes: Lanes) -> None:
        self._store = store
        self._client = client
        self.lanes = lanes

    def drive(self, workspace: str) -> Workspace:
        """Go on until every owed call has been tried once. What stays unanswered is left to the sweep."""
        for calls in self.rounds(workspace):
            wait(calls, BATCH_SECONDS)
        return self._store.load(workspace)

    def rounds(self, workspace: str) -> Rounds:
        """`drive`, with the waiting left to the caller: each round yields the calls that are under way."""
        tried = set()
        pending: Calls = []
        outcomes: list[Outcome] = []
        while True:
            state = self._store.change(workspace, "system", partial(changing_outcomes, outcomes=outcomes))
            for effect in next_effects(state, self._store.clock()):
                if effect.key not in tried:
                    tried.add(effect.key)
                    lane = self.lanes(effect.reservation.offer.provider)
                    pending.append(lane.submit(self.perform, state, effect))
            if not pending:
                return state
            yield pending
            done = {future for future in pending if future.done()}
            outcomes = [future.result() for future in pending if future in done]
            pending = [future for future in pending if future not in done]

    def perform(self, state: Workspace, effect: Effect) -> Outcome:
        reservation = effect.reservation
        provider = state.providers[reservation.offer.provider]
        try:
            sent = self._store.clock()
            verified = self._client.call(state.id, provider, effect.tool, effect.arguments)
            skew = verified.answer.excess_skew(sent, self._store.clock())
            terms = other_terms(reservation, verified.answer, terms_in(verified))
            return answer_event(reservation.ref, verified, terms, skew)
        except Silence as silence:
            return ProviderSilent(
                ref=reservation.ref,
                provider=provider.name,
                tool=effect.tool,
                cause=str(silence),
                calls=silence.calls,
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
