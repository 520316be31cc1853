"""The one problem behind every scenario: choose one offer per need, under the rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from coordinator.domain.conditions import Conditions
from coordinator.domain.rules import Rule
from coordinator.domain.rules.built_in import Available, EveryNeedSettled, Lock


@dataclass(frozen=True, kw_only=True)
class Problem(Conditions):
    rules: Sequence[Rule]
    """Those that the person or the agent wrote."""

    @property
    def rules_in_force(self) -> list[Rule]:
        locks = (Lock(id=f"lock:{need}", need=need, key=key) for need, key in self.locks.items())
        return [EveryNeedSettled(), Available(), *locks, *self.rules]
