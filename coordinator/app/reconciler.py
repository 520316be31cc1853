"""Asks providers about the refs that come next, in case the journal is an older copy of itself.

Nothing tells a copy from the original, so each workspace is checked once after every start.
"""

import logging
import threading
import time
from concurrent.futures import Future, wait
from typing import NamedTuple

from coordinator.adapters.providers.client import ProviderClient, Silence
from coordinator.adapters.providers.lanes import Lanes
from coordinator.app.driver import answer_event, other_terms, terms_in
from coordinator.domain.adopting import adoption, shows_lost_booking
from coordinator.domain.effects import changing_outcomes
from coordinator.domain.events.adopting import RefSkipped
from coordinator.domain.events.answers import ProviderAnswered
from coordinator.domain.refs import Refs
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event
from shared.journal.store import Store
from shared.protocol.offers import Offer
from shared.refusal import Refusal

FIRST_WAIT_SECONDS = 15
# A provider that was silent once must not hold up every later call, nor be asked at each one.
LATER_WAIT_SECONDS = 1
MAX_LOST_REFS = 100
LONGEST_GAP = 4
log = logging.getLogger(__name__)


class _Check(NamedTuple):
    is_complete: Future[bool]
    started_at: float
    wait_until: float


class Reconciler:
    def __init__(self, store: Store[Workspace], client: ProviderClient, lanes: Lanes, refs: Refs) -> None:
        self._store = store
        self._client = client
        self._lanes = lanes
        self._refs = refs
        self._started_at = store.clock()
        self._lock = threading.Lock()
        self._checks: dict[tuple[str, str, tuple[str, ...]], _Check] = {}

    def __call__(self, state: Workspace) -> Workspace:
        """The state with all that the providers who answer know of."""
        if checks := self._begin(state):
            seconds = max(check.wait_until for check in checks) - time.monotonic()
            wait([check.is_complete for check in checks], max(seconds, 0))
            return self._store.load(state.id)
        return state

    def is_complete(self, state: Workspace) -> bool:
        return all(_has_succeeded(self._checks.get(key)) for key in self._wanted(state))

    def _wanted(self, state: Workspace) -> list[tuple[str, str, tuple[str, ...]]]:
        if not state.version or state.opened_at >= self._started_at:
            return []
        needs = state.scenario.needs
        return [
            (state.id, name, tuple(n.id for n in needs if name in n.providers))
            for name, pinned in state.providers.items()
            if pinned.guarantee != "by_hand"
        ]

    def _begin(self, state: Workspace) -> list[_Check]:
        checks, now = [], time.monotonic()
        for key in self._wanted(state):
            with self._lock:
                check = self._checks.get(key)
                if _has_succeeded(check):
                    continue
                if check is None or (
                    check.is_complete.done() and check.started_at + LATER_WAIT_SECONDS <= now
                ):
                    seconds = LATER_WAIT_SECONDS if check else FIRST_WAIT_SECONDS
                    check = _Check(self._lanes(key[1]).submit(self._check, *key), now, now + seconds)
                    self._checks[key] = check
            checks.append(check)
        return checks

    def _check(self, workspace: str, provider: str, needs: tuple[str, ...]) -> bool:
        try:
            for each in self._store.load(workspace).reservations.values():
                if each.offer.provider == provider:
                    self._record(
                        workspace, each.need, *self._ask(workspace, provider, "get_status", each.ref)
                    )
            for need in needs:
                self._follow(workspace, need, provider)
        except (Silence, Refusal):
            return False
        except Exception:
            log.exception("%s: looking for lost bookings at %s failed.", workspace, provider)
            return False
        return True

    def _follow(self, workspace: str, need: str, provider: str) -> None:
        """Along the need's series of refs, up to the first that the provider has never seen."""
        for _ in range(MAX_LOST_REFS):
            ref = self._refs(self._store.load(workspace), need, provider)
            answered, terms = self._ask(workspace, provider, "get_status", ref)
            if answered.finding.status == "none" and not self._is_gap(workspace, need, provider):
                return
            # A ref is journalled before its first use, so one that was taken meanwhile is not a lost one.
            if ref != self._refs(self._store.load(workspace), need, provider):
                continue
            if answered.finding.status in (
                "none",
                "held",
                "expired",
                "pending",
            ):  # A lost mandate may still land.
                epoch = answered.finding.epoch if answered.finding.status == "pending" else None
                answered, _ = self._ask(workspace, provider, "release_hold", ref, epoch)
            if answered.finding.status not in ("released", "confirmed", "cancelled"):
                raise Silence(f"{provider} is still working on it.")
            self._record(workspace, need, answered, terms)

    def _is_gap(self, workspace: str, need: str, provider: str) -> bool:
        """A real provider's store may have been restored too, and know only of the refs that booked."""
        state = self._store.load(workspace)
        if state.providers[provider].sandbox:
            return False
        later = (self._refs(state, need, provider, ahead) for ahead in range(1, LONGEST_GAP + 1))
        return any(
            self._ask(workspace, provider, "get_status", ref)[0].finding.status != "none" for ref in later
        )

    def _ask(
        self, workspace: str, name: str, tool: str, ref: str, epoch: str | None = None
    ) -> tuple[ProviderAnswered, Offer | None]:
        arguments = {"ref": ref, "epoch": epoch} if epoch else {"ref": ref}
        verified = self._client.call(workspace, self._store.load(workspace).providers[name], tool, arguments)
        is_behind = isinstance(verified.data, dict) and verified.data.get("catching_up")
        if verified.answer.status in ("none", "held", "expired") and (verified.refusal or is_behind):
            raise Silence(f"{name} cannot tell yet whether it has a booking.")
        return answer_event(ref, verified), terms_in(verified)

    def _record(self, workspace: str, need: str, answered: ProviderAnswered, terms: Offer | None) -> None:
        def decide(state: Workspace) -> list[Event]:
            if not state.version:
                return []
            if shows_lost_booking(state, answered):
                return adoption(state, need, answered, terms)
            if answered.ref in state.reservations:
                # A hold that is gone is taken again in the usual way, when it is needed.
                known = state.reservations[answered.ref]
                with_terms = answered.model_copy(
                    update={"other_terms": other_terms(known, answered.finding, terms)}
                )
                was_booked = answered.finding.status in ("confirmed", "cancelled")
                return changing_outcomes(state, [with_terms]) if was_booked else []
            is_next = answered.ref == self._refs(state, need, answered.provider)
            return [RefSkipped(need=need, provider=answered.provider)] if is_next else []

        self._store.change(workspace, "system", decide)


def _has_succeeded(check: _Check | None) -> bool:
    return check is not None and check.is_complete.done() and check.is_complete.result()
