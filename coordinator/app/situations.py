"""A stored state's situation, worked out once for a call's answer, its next moves and the page."""

from dataclasses import dataclass, field
from functools import lru_cache

from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Workspace


@dataclass(frozen=True)
class _Itself:
    identity: int
    state: Workspace = field(compare=False)


def situation_of(state: Workspace) -> Situation:
    """Only for a state that the store has handed out, which never changes again."""
    return _situation(_Itself(id(state), state))


@lru_cache(maxsize=8)
def _situation(key: _Itself) -> Situation:
    return Situation(key.state)
