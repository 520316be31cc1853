"""What a rule asks of the planner, as plain data over numbered options. No solver is involved yet."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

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

    def only(self, needs: Iterable[str], without: Iterable[int] = ()) -> "Options":
        """The same numbers, with only these needs (default: all) in view, and some offers seen as None."""
        view = Options({})
        view.offers, view.of_need = (
            list(self.offers),
            {n: self.of_need.get(n, range(0)) for n in needs or self.of_need},
        )
        for option in without:
            view.offers[option] = None
        return view

    def each(self, needs: Iterable[str] = ()) -> Iterator[tuple[int, Offer]]:
        """The offers of these needs, or of all needs if none is named."""
        for need in needs or self.of_need:
            for option in self.of_need[need]:
                if (offer := self.offers[option]) is not None:
                    yield option, offer

    def spans(self, needs: Iterable[str] = ()) -> list[Span]:
        return [(option, o.start, o.end) for option, o in self.each(needs) if o.start and o.end]

    def matching(self, need: str, wanted: Offer | None) -> list[int]:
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
