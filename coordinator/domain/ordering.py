"""Puts a plan's steps in waves. What can be taken back goes first; nothing is given up before the end."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

from coordinator.domain.plan import Step
from coordinator.domain.scenario import Scenario


def in_waves(scenario: Scenario, confirms: Sequence[Step], cancels: Sequence[Step]) -> tuple[Step, ...]:
    by_need = {step.need: step for step in confirms}
    after = {
        need.id: [part for each in need.after for part in scenario.family(each) if part in by_need]
        for need in scenario.needs
        if need.id in by_need
    }
    if any(after.values()):
        places: dict[str, tuple[bool, int]] = {}
        for need in TopologicalSorter(after).static_order():
            # A booking that waits for a final one has to join the final ones.
            followed = [(places[each][0], places[each][1] + 1) for each in after[need]]
            places[need] = max([(by_need[need].cancellation.final, 0), *followed])
        waves = {place: number for number, place in enumerate(sorted(set(places.values())))}
        confirms = [step.model_copy(update={"order": waves[places[step.need]]}) for step in confirms]
        cancels = [step.model_copy(update={"order": len(waves)}) for step in cancels]
    return (*sorted(confirms, key=lambda step: step.wave), *cancels)
