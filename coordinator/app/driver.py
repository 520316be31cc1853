"""Performs a workspace's next effects and appends what came of them. Anyone may run it at any time."""

from concurrent.futures import Executor, Future, wait
from contextlib import suppress
from functools import partial

from coordinator.adapters.providers.client import ProviderClient, Silence, Verified
from coordinator.domain.effects import Effect, Outcome, changing_outcomes, next_effects
from coordinator.domain.events.committing import ProviderAnswered, ProviderSilent
from coordinator.domain.reservation import Finding, Reservation
from coordinator.domain.workspace import Workspace
from shared.journal.store import Store
from shared.protocol.offers import Offer

# Answers that arrive this close together share one append, while a slow provider holds up no other.
BATCH_SECONDS = 0.05


class Driver:
    def __init__(self, store: Store[Workspace], client: ProviderClient, pool: Executor) -> None:
        self._store = store
        self._client = client
        self._pool = pool

    def drive(self, workspace: str) -> Workspace:
        """Go on until every owed call has been tried once. What stays unanswered is left to the sweep."""
        tried = set()
        pending: list[Future[Outcome]] = []
        outcomes: list[Outcome] = []
        while True:
            state = self._store.change(workspace, "system", partial(changing_outcomes, outcomes=outcomes))
            for effect in next_effects(state, self._store.clock()):
                if effect.key not in tried:
                    tried.add(effect.key)
                    pending.append(self._pool.submit(self._perform, state, effect))
            if not pending:
                return state
            done, _ = wait(pending, BATCH_SECONDS)
            outcomes = [future.result() for future in pending if future in done]
            pending = [future for future in pending if future not in done]

    def _perform(self, state: Workspace, effect: Effect) -> Outcome:
        reservation = effect.reservation
        provider = state.providers[reservation.offer.provider]
        try:
            return _answered(
                reservation, self._client.call(state.id, provider, effect.tool, effect.arguments)
            )
        except Silence as silence:
            return ProviderSilent(
                ref=reservation.ref,
                provider=provider.name,
                tool=effect.tool,
                cause=str(silence),
                calls=silence.calls,
            )


def _answered(reservation: Reservation, verified: Verified) -> ProviderAnswered:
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
    )
    return ProviderAnswered(
        ref=reservation.ref,
        provider=answer.provider,
        finding=finding,
        signature=verified.signature,
        route=verified.route,
        calls=verified.calls,
        other_terms=_other_terms(reservation, verified),
    )


def _other_terms(reservation: Reservation, verified: Verified) -> Offer | None:
    signed = verified.answer.terms_hash
    if verified.answer.tool == "hold_offer" and signed not in (None, reservation.terms_hash):
        with suppress(ValueError, KeyError, TypeError):
            terms, asked = Offer.model_validate(verified.data["terms"]), reservation.offer
            comparable = (terms.key, terms.currency) == (asked.key, asked.currency)
            return terms if comparable and terms.terms_hash() == signed else None
    return None
