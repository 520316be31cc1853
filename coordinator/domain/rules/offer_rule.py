"""Rules that read something from each offer. What an offer leaves unsaid is unknown, and never passes."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Annotated, ClassVar, NamedTuple

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Breach, Check, Ids, Rule, breach_by
from coordinator.domain.rules.constraints import Constraint, Forbid, Options
from coordinator.domain.rules.fields import NEEDS
from coordinator.domain.traits import TIME, Trait
from shared.protocol.offers import Offer
from shared.words import listed, sentences


class OfferRule(Rule):
    """It covers the needs that it names or, if it names none, those for which some offer has its trait."""

    @property
    def traits(self) -> Sequence[Trait]:
        """What it must know of an offer. The first decides which needs it covers."""
        return (TIME,)

    @property
    def judges_the_whole(self) -> bool:
        """As a sum does: with one offer unknown, nothing true can be said of the rest."""
        return False

    @property
    def judges_each_alone(self) -> bool:
        """Such a rule is about what to choose, so it spares what is already arranged unless it names it."""
        return False

    @abstractmethod
    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        """Among the chosen offers that it covers."""

    @abstractmethod
    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        """Met by exactly the plans that have no fault. Only the offers that it covers are in view."""

    @abstractmethod
    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        """What held. None if there was nothing to check."""

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        covered, unknown = self._sorted(conditions, choices)
        yield from unknown
        if not (unknown and self.judges_the_whole):
            yield from self.faults(conditions, covered)

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        hidden: list[int] = []
        needs, unknown = self.named_needs, []
        spared = self._spared(conditions)
        for need in needs or options.of_need:
            if need in spared:
                hidden += options.of_need[need]
                continue
            silent = [each for trait in self.traits for each in options.silent_on(trait, need)]
            unknown += [option for option, offer in silent if self._unknown(conditions, need, offer)]
            hidden += [option for option, offer in silent if not self._is_covered(offer)]
        if unknown:
            yield Forbid(unknown)
        yield from self.limits(conditions, options.only(needs, without=hidden))

    def check(self, conditions: Conditions, choices: Choices) -> Check:
        check = super().check(conditions, choices)
        if not check.ok:
            return check
        covered, _ = self._sorted(conditions, choices)
        finding = self.finding(conditions, covered) if covered or self.judges_the_whole else None
        label, arranged = conditions.scenario.label, self._spared(conditions)
        spared = [need for need, offer in choices.items() if need in arranged and self._is_covered(offer)]
        chosen = {need: offer for need, offer in choices.items() if need not in spared}
        aside = [f"not checked, as already arranged: {listed(list(map(label, spared)))}"] if spared else []
        if finding is None:
            message = sentences(["nothing to check", *aside]) if aside else self._nothing_to_check(choices)
            return check.model_copy(update={"applies": False, "message": message})
        clauses = [finding]
        if covered and not self.named_needs and len(covered) < len(chosen):
            checked = listed(list(map(label, covered)))
            clauses.append(f"checked {checked}, as nothing else states its {self.traits[0].words}")
        return check.model_copy(update={"message": sentences(clauses + aside)})

    def _spared(self, conditions: Conditions) -> frozenset[str]:
        return conditions.arranged if self.judges_each_alone and not self.named_needs else frozenset()

    def _nothing_to_check(self, choices: Choices) -> str:
        if self.named_needs or not self.traits or any(map(self._is_covered, choices.values())):
            return "Nothing to check: the plan has too few of the needs that this is about."
        return f"Nothing to check: no offer in the plan states its {self.traits[0].words}."

    def _sorted(self, conditions: Conditions, choices: Choices) -> tuple[Choices, list[Breach]]:
        """The offers that it covers, and a breach for each that it should be able to check but cannot."""
        covered, unknown, traits, spared = {}, [], self.traits, self._spared(conditions)
        for need in self.named_needs or choices:
            if (offer := choices.get(need)) is None or need in spared:
                continue
            if trait := self._unknown(conditions, need, offer):
                words = f"cannot be checked: {offer.title} does not state its {trait.words}"
                text = f"{conditions.scenario.label(need)} {words}"
                unknown.append(Breach(text, (need,), {need: words}, is_unknown=True))
            elif not traits or traits[0].is_stated_by(offer):
                covered[need] = offer
        return covered, unknown

    def _is_covered(self, offer: Offer) -> bool:
        return self.traits[0].is_stated_by(offer)

    def _unknown(self, conditions: Conditions, need: str, offer: Offer) -> Trait | None:
        for place, trait in enumerate(self.traits):
            if not trait.is_stated_by(offer):
                stating = conditions.needs_stating(trait)
                # Passing over every need would leave that part of the rule unchecked, under a tick.
                is_owed = need in stating or self.named_needs or (place and not stating)
                return trait if is_owed else None
        return None


class ScopedRule(OfferRule):
    needs: Annotated[Ids, NEEDS] = ()


class EachTimeRule(ScopedRule):
    """Judges each offer by its own times."""

    when_kept: ClassVar[str]

    @property
    def judges_each_alone(self) -> bool:
        return True

    @abstractmethod
    def misfits(self, start: datetime, end: datetime, zone: str) -> Iterator[str]:
        """What is wrong with these times, in words that follow the need's label."""

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        for start, end, need, _ in timed(covered):
            for words in self.misfits(start, end, conditions.scenario.timezone):
                yield breach_by(conditions.scenario, need, words)

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        misfits, zone = self.misfits, conditions.scenario.timezone
        is_unfit = cache(lambda start, end: any(misfits(start, end, zone)))
        yield Forbid([option for option, start, end in covered.spans() if is_unfit(start, end)])

    def finding(self, conditions: Conditions, covered: Choices) -> str:
        return self.when_kept


class Timed(NamedTuple):
    start: datetime
    end: datetime
    need: str
    offer: Offer


def timed(choices: Choices) -> list[Timed]:
    return [Timed(o.start, o.end, need, o) for need, o in choices.items() if o.start and o.end]
