"""What a team can give to get a plan: money, load, time or scope, alone and in the smallest mixes."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from coordinator.domain.rules import Budget, Capacity, DeliveryDate, Limit, Rule
from coordinator.planner.inquiry import Inquiry
from coordinator.planner.mixes import Mix, Move, tightened

MOST_LEVERS = 4


def levers(rules: Sequence[Rule]) -> list[Rule]:
    """Empty unless people's work is being planned, and there are few enough to try every mix."""
    found: list[Rule] = [
        r for r in rules if isinstance(r, Budget | Capacity | DeliveryDate | Limit) and r.adjustments()
    ]
    is_a_team = any(isinstance(rule, Capacity | DeliveryDate) for rule in found)
    return found if is_a_team and len(found) <= MOST_LEVERS else []


def trade_offs(inquiry: Inquiry, rules: Sequence[Rule]) -> Iterator[Mix]:
    """Unlike `mixes`, it gives two levers where one would do, since each then has less far to go."""
    moves = [Move(r, (a := r.adjustments()[-1]).loosened(a.most), (-1,)) for r in levers(rules)]
    sets = [some for size in range(1, len(moves) + 1) for some in combinations(moves, size)]
    # Cutting work mends nearly anything, so mixes with it come last, and only if little else was found.
    sets.sort(key=lambda some: len(some) > 1 and any(isinstance(move.rule, Limit) for move in some))
    found: list[Mix] = []
    for some in sets:
        if found[1:] and some[1:] and any(isinstance(move.rule, Limit) for move in some):
            return
        moved = {move.rule: move for move in some}
        every = [moved.get(rule, Move(rule, rule)) for rule in rules]
        if not inquiry.is_possible([move.result for move in every if move.result]):
            continue
        for mix in tightened(inquiry, every):
            # One that the time did not suffice to tighten is no offer to make.
            if mix not in found and all(mix.get(move.rule) != move.result for move in some):
                found.append(mix)
                yield mix
