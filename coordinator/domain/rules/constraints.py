"""What a rule asks of the planner, as plain data over numbered options. No solver is involved yet."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime

from coordinator.domain.traits import TIME, Trait
from shared.protocol.offers import Offer

Weights = Mapping[int, int]
"""Option to weight. A plan weighs the sum over the options that it takes."""

Span = tuple[int, datetime, datetime]


@dataclass(frozen=True)
class Forbid:
    options: Sequence[int]


@dataclass(frozen=True)
class AtMost:
    weights: Weights
    bound: int


@dataclass(frozen=True)
class Disjoint:
    """No two spans that are taken overlap. One may start just as another ends."""

    spans: Sequence[Span]


@dataclass(frozen=True)
class Share:
    """Those of these options that are taken all have some one value."""

    alike: Sequence[tuple[Sequence[int], frozenset[str]]]
    """Options of one need that have the same values, with those values."""


@dataclass(frozen=True)
class Deferred:
    """Rows about pairs of options, too many to write for all. It writes those among the options given."""

    rows: Callable[[frozenset[int]], Iterable[AtMost]]
    groups: Sequence[range]
    """The options of each need that it is about."""


Constraint = Forbid | AtMost | Disjoint | Share | Deferred


class Options:
    """Every way to settle every need, numbered. A plan takes one for each need; None leaves it out."""

    def __init__(self, candidates: Mapping[str, Sequence[Offer | None]]) -> None:
        self.offers: list[Offer | None] = []
        self.of_need: dict[str, range] = {}
        for need, offers in candidates.items():
            self.of_need[need] = range(len(self.offers), len(self.offers) + len(offers))
            self.offers.extend(offers)
        self._spans: dict[range, list[Span]] = {}
        self._silent: dict[tuple[range, Trait], list[tuple[int, Offer]]] = {}

    def only(self, needs: Iterable[str], without: Iterable[int] = ()) -> "Options":
        """The same numbers, with only these needs (default: all) in view, and some offers seen as None."""
        view = copy(self)
        view.of_need = {n: self.of_need.get(n, range(0)) for n in needs or self.of_need}
        if hidden := list(without):
            view.offers, view._spans, view._silent = list(self.offers), {}, {}
            for option in hidden:
                view.offers[option] = None
        return view

    def each(self, needs: Iterable[str] = ()) -> Iterator[tuple[int, Offer]]:
        """The offers of these needs, or of all needs if none is named."""
        offers, groups = self.offers, (self.of_need[need] for need in needs or self.of_need)
        return (
            (option, offer) for group in groups for option in group if (offer := offers[option]) is not None
        )

    def spans(self, needs: Iterable[str] = ()) -> list[Span]:
        found: list[Span] = []
        for need in needs or self.of_need:
            if (group := self.of_need[need]) not in self._spans:
                self._spans[group] = [
                    (option, start, end)
                    for option, offer in self.each([need])
                    if (start := offer.start) and (end := offer.end)
                ]
            found += self._spans[group]
        return found

    def silent_on(self, trait: Trait, need: str) -> list[tuple[int, Offer]]:
        """The need's offers that do not state it."""
        if (key := (self.of_need[need], trait)) not in self._silent:
            all_do = trait == TIME and len(self.spans([need])) == len(self.of_need[need])
            offers = () if all_do else self.each([need])
            self._silent[key] = [each for each in offers if not trait.is_stated_by(each[1])]
        return self._silent[key]

    def matching(self, need: str, wanted: Offer | None) -> list[int]:
        if wanted is None:
            return [option for option in self.of_need[need] if self.offers[option] is None]
        return [option for option in self.of_need[need] if same_terms(self.offers[option], wanted)]

    def forbid(self, unfit: Callable[[Offer], object], needs: Iterable[str] = ()) -> Forbid:
        return Forbid([option for option, offer in self.each(needs) if unfit(offer)])

    def choices(self, taken: Iterable[int]) -> dict[str, Offer]:
        """`taken` holds one option for each need, in the order of the needs."""
        offers = zip(self.of_need, taken, strict=False)
        return {need: offer for need, option in offers if (offer := self.offers[option]) is not None}


def same_terms(one: Offer | None, other: Offer | None) -> bool:
    # Comparing whole models is slow, and ids nearly always settle it.
    return one is other or (one is not None and other is not None and one.id == other.id and one == other)
