"""Changes to several rules that together allow a plan: fewest rules dropped, then fewest changed.

Every mix must break every conflict. So take the smallest mix that breaks those known so far; if it still
leaves no plan, that shows one more conflict (an implicit hitting set).
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise, permutations
from typing import NamedTuple

from coordinator.domain.impasse import BY_THE_PERSON
from coordinator.domain.rules import Rule
from coordinator.domain.rules.constraints import AtMost, Constraint
from coordinator.planner.inquiry import Inquiry
from coordinator.planner.program import Program

Mix = Mapping[Rule, Rule | None]
"""Each rule that changes, with what takes its place."""


class Move(NamedTuple):
    """One thing to do with a rule: keep it, let some figures give way in full, or drop it."""

    rule: Rule
    result: Rule | None
    figures: tuple[int, ...] = ()
    """Counted from the end of its adjustments, since one that has given way in full may leave the list."""


def mixes(inquiry: Inquiry, rules: Sequence[Rule], conflict: Sequence[Rule], may_drop: bool) -> Iterator[Mix]:
    """No mix holds an earlier one."""
    of_rule = [list(_moves(rule, may_drop)) for rule in rules]
    groups = [range(*ends) for ends in pairwise(accumulate(map(len, of_rule), initial=0))]
    moves, many = [move for each in of_rule for move in each], 2 * len(rules) + 1
    weights = {
        number: 2 * many**2 if move.result is None else many + len(move.figures)
        for number, move in enumerate(moves)
        if move.result is not move.rule
    }

    def not_all(sets: Sequence[Iterable[int]]) -> Constraint:
        return AtMost({number: 1 for each in sets for number in each}, len(sets) - 1)

    learnt = [not_all([[groups[rules.index(rule)].start] for rule in conflict])]
    while taken := inquiry.search_beside(Program(groups, learnt), weights):
        left = [rule for number in taken if (rule := moves[number].result)]
        if (is_possible := inquiry.is_possible(left)) is None:
            return
        made = list(zip(taken, groups, strict=True))
        if is_possible:
            changed = [(number, group) for number, group in made if number != group.start]
            learnt.append(not_all([group[1:] if moves[n].result else [n] for n, group in changed]))
            yield from tightened(inquiry, [moves[number] for number in taken])
        else:
            clash = inquiry.minimal(left)
            learnt.append(not_all([{n, group.start} for n, group in made if moves[n].result in clash]))


def is_about_money(rule: Rule) -> bool:
    return any(adjustment.objective == "cost" for adjustment in rule.adjustments())


def _moves(rule: Rule, may_drop: bool) -> Iterator[Move]:
    yield Move(rule, rule)
    seen, figures = [rule], range(-len(rule.adjustments()), 0)
    # The order matters: a window that opens at midnight can no longer close after it.
    for some in (*permutations(figures, 1), *permutations(figures, 2)):
        result = rule
        for figure in some:
            result = _loosened(result, figure)
        if result not in seen:
            seen.append(result)
            yield Move(rule, result, some)
    if may_drop and rule.removal in BY_THE_PERSON:
        yield Move(rule, None)


def _loosened(rule: Rule, figure: int, amount: int | None = None) -> Rule:
    if -figure > len(adjustments := rule.adjustments()):
        return rule
    most = adjustments[figure].most
    amount = most if amount is None else min(amount, most)
    return adjustments[figure].loosened(amount) if amount else rule


def tightened(inquiry: Inquiry, moves: Sequence[Move]) -> Iterator[Mix]:
    """Figures trade against each other, so this gives both ends: money spared last, and spared first."""
    loosened = sorted((move for move in moves if move.figures), key=lambda move: is_about_money(move.rule))
    found: list[Mix] = []
    for order in (loosened, loosened[::-1])[: 1 + (len(loosened) > 1)]:
        now = {move.rule: move.result for move in moves}
        for move in order:
            others = [result for rule, result in now.items() if result and rule is not move.rule]
            now[move.rule] = _tightest(inquiry, move, others)
        if (mix := {rule: result for rule, result in now.items() if result != rule}) not in found:
            found.append(mix)
            yield mix


def _tightest(inquiry: Inquiry, move: Move, others: Sequence[Rule]) -> Rule | None:
    """The last figure is settled while the first still gives way in full, and then the first."""

    def least(rule: Rule, figure: int) -> int | None:
        adjustments = rule.adjustments()
        return inquiry.least_amount(adjustments[figure], others, 0) if -figure <= len(adjustments) else None

    first, last = move.figures[0], move.figures[-1]
    base = move.rule if first == last else _loosened(move.rule, first)
    if (amount := least(base, last)) is None:
        return move.result
    if first != last and (other := least(settled := _loosened(move.rule, last, amount), first)) is not None:
        return _loosened(settled, first, other)
    return _loosened(base, last, amount)
