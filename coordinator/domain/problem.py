"""The one problem behind every scenario: choose one offer per need, under the rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from coordinator.domain.conditions import Conditions
from coordinator.domain.rules import Rule
from coordinator.domain.rules.built_in import Available, EveryNeedSettled, Lock
from coordinator.domain.rules.facts import facts
from coordinator.domain.rules.parts import PartsAddUp, over_parts


@dataclass(frozen=True, kw_only=True)
class Problem(Conditions):
    rules: Sequence[Rule]
    """Those that the person or the agent wrote."""

    @property
    def rules_in_force(self) -> list[Rule]:
        locks = (Lock(id=f"lock:{need}", need=need, key=key) for need, key in self.locks.items())
        split = [PartsAddUp(id=f"parts:{need}", need=need) for need in self.scenario.parts]
        written = (over_parts(rule, self.scenario) for rule in self.rules) if split else self.rules
        return [EveryNeedSettled(), Available(), *facts(self, self.rules), *split, *locks, *written]
