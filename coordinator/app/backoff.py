"""Spaces out the sweep's retries. While a provider is down, one workspace at a time asks it for all."""

import random
import time
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from coordinator.adapters.providers.health import Health
from coordinator.domain.effects import next_effects
from coordinator.domain.workspace import Workspace
from shared.times import Clock

LONGEST_PROBE_PAUSE = 4.0
LONGEST_RETRY_PAUSE = 30.0


class _Stuck(NamedTuple):
    """A workspace that still owed calls when its driver ended. Only `deadline` is by the journal's clock."""

    tried_at: float
    since: float
    retry_at: float
    providers: frozenset[str]
    deadline: datetime | None


class Backoff:
    """It only saves work: after a restart everything that is due is simply tried once more."""

    def __init__(self, health: Mapping[str, Health], clock: Clock) -> None:
        self._health = health
        self._clock = clock
        self._stuck: dict[str, _Stuck] = {}
        self._probe_at: dict[str, float] = {}

    def note(self, state: Workspace) -> None:
        """Of a workspace whose driver has just ended."""
        now, moment = time.monotonic(), self._clock()
        owed = frozenset(effect.reservation.offer.provider for effect in next_effects(state, moment))
        before = self._stuck.get(state.id)
        if not owed:
            self._stuck.pop(state.id, None)
            return
        since = before.since if before else now
        retry_at = now + _pause(now - since, LONGEST_RETRY_PAUSE)
        self._stuck[state.id] = _Stuck(now, since, retry_at, owed, _next_deadline(state, moment))

    def ready(self, due: Iterable[str]) -> list[str]:
        """Those worth driving now. The one that was tried longest ago gets a provider's next probe."""
        now, moment = time.monotonic(), self._clock()
        stuck = {workspace: self._stuck.get(workspace) for workspace in due}
        for settled_elsewhere in self._stuck.copy().keys() - stuck.keys():
            self._stuck.pop(settled_elsewhere, None)
        waiting = sorted((each.tried_at, workspace, each) for workspace, each in stuck.items() if each)
        return [workspace for workspace, each in stuck.items() if each is None] + [
            workspace
            for _, workspace, each in waiting
            if (each.deadline and each.deadline <= moment)
            or any(self._is_turn(each, provider, now) for provider in each.providers)
        ]

    def _is_turn(self, stuck: _Stuck, provider: str, now: float) -> bool:
        health = self._health[provider]
        if (down_since := health.down_since) is None:
            return stuck.retry_at <= now or stuck.tried_at < health.up_since
        if now < self._probe_at.get(provider, 0):
            return False
        self._probe_at[provider] = now + _pause(now - down_since, LONGEST_PROBE_PAUSE)
        return True


def _pause(waited: float, longest: float) -> float:
    """A share of the wait so far, which grows exponentially; jitter keeps retries from marching in step."""
    return min(waited / 4, longest) * random.uniform(0.5, 1)


def _next_deadline(state: Workspace, now: datetime) -> datetime | None:
    """Approvals, holds, mandates and terms run out on time, whoever is silent."""
    moments = [state.authority.expires_at if state.authority else None, *(at for at, _ in state.turns())]
    for each in state.reservations.values():
        moments += [each.held_until, each.mandate_expires] if each.status in ("held", "cancelling") else []
    return min((moment for moment in moments if moment and moment > now), default=None)
