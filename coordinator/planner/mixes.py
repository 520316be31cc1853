"""Changes to several rules that together allow a plan: fewest rules dropped, then fewest changed.

Every mix must break every conflict. So take the smallest mix that breaks those known so far; if it still
leaves no plan, that shows one more conflict (an implicit hitting set).
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from coordinator.domain.impasse import BY_THE_PERSON
from coordinator.domain.rules import Rule
from coordinator.domain.rules.constraints import AtMost, Constraint, Forbid
from coordinator.planner.inquiry import Inquiry
from coordinator.planner.program import Program

KEEP, LOOSEN, DROP = STATES = range(3)
Mix = Mapping[Rule, Rule | None]
"""Each rule that changes, with what takes its place."""


def mixes(
    inquiry: Inquiry, rules: Sequence[Rule], conflict: Sequence[Rule], enough_alone: Sequence[Rule]
) -> Iterator[Mix]:
    """No mix holds an earlier one. If dropping some rule is `enough_alone`, no mix drops any."""
    loosest = [_loosest(rule) for rule in rules]
    groups = [range(3 * place, 3 * place + 3) for place in range(len(rules))]
    weights = {group[LOOSEN]: 1 for group in groups} | {group[DROP]: len(rules) + 1 for group in groups}
    ruled_out = [
        group[LOOSEN] for group, rule, loose in zip(groups, rules, loosest, strict=True) if loose is rule
    ]
    ruled_out += [
        group[DROP]
        for group, rule in zip(groups, rules, strict=True)
        if enough_alone or rule.removal not in BY_THE_PERSON
    ]

    def not_all(states: Mapping[int, Sequence[int]]) -> Constraint:
        return AtMost({groups[p][s]: 1 for p, some in states.items() for s in some}, len(states) - 1)

    learnt = [Forbid(ruled_out), not_all({rules.index(rule): [KEEP] for rule in conflict})]
    while taken := inquiry.search_beside(Program(groups, learnt), weights):
        state = [option % 3 for option in taken]
        left = {p: (rules[p], loosest[p])[s] for p, s in enumerate(state) if s != DROP}
        if (is_possible := inquiry.is_possible(list(left.values()))) is None:
            return
        if is_possible:
            changed = {place: STATES[each:] for place, each in enumerate(state) if each != KEEP}
            learnt.append(not_all(changed))
            yield from _tightened(inquiry, rules, left, list(changed))
        else:
            clash = inquiry.minimal(list(left.values()))
            learnt.append(not_all({p: STATES[: state[p] + 1] for p in left if left[p] in clash}))


def _tightened(
    inquiry: Inquiry, rules: Sequence[Rule], left: Mapping[int, Rule], changed: Sequence[int]
) -> Iterator[Mix]:
    """Figures trade against each other, so this gives both ends: money spared last, and spared first."""
    loosened = sorted((place for place in changed if place in left), key=lambda p: is_about_money(rules[p]))
    found: list[Mix] = []
    for order in (loosened, loosened[::-1])[: 1 + (len(loosened) > 1)]:
        now = dict(left)
        for place in order:
            now[place] = _tightest(inquiry, rules[place], [now[other] for other in now if other != place])
        mix = {rules[place]: now.get(place) for place in changed if now.get(place) != rules[place]}
        if mix not in found:
            found.append(mix)
            yield mix


def is_about_money(rule: Rule) -> bool:
    return any(adjustment.objective == "cost" for adjustment in rule.adjustments())


def _loosest(rule: Rule, first: int = 0) -> Rule:
    """With every figure from the `first` on given way in full."""
    for figure in count(first):
        if figure >= len(adjustments := rule.adjustments()):
            break
        if most := adjustments[figure].most:
            rule = adjustments[figure].loosened(most)
    return rule


def _tightest(inquiry: Inquiry, rule: Rule, others: Sequence[Rule]) -> Rule:
    """Settles one figure at a time, while those after it still give way in full."""
    for figure in range(len(rule.adjustments())):
        if figure >= len(rule.adjustments()):
            break
        rule = _settled(inquiry, rule, figure, others)
    return rule


def _settled(inquiry: Inquiry, rule: Rule, figure: int, others: Sequence[Rule]) -> Rule:
    alone = rule.adjustments()[figure]
    with_rest = alone._replace(loosened=lambda by: _loosest(alone.loosened(by), first=figure + 1))
    amount = inquiry.least_amount(with_rest, others, lowest=0)
    amount = alone.most if amount is None else amount
    return alone.loosened(amount) if amount else rule
