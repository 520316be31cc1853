"""Rules that want offers alike, or unlike, in one respect."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import model_validator

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Breach
from coordinator.domain.rules.constraints import AtMost, Constraint, Options, Share
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import ScopedRule
from coordinator.domain.rules.tags import TAG
from coordinator.domain.scenario import Scenario
from coordinator.domain.traits import TIME, Trait, tag_values
from shared.models import Id
from shared.protocol.offers import Offer
from shared.times import format_day
from shared.words import listed

Respect = Literal["day", "provider", "offer"]


class _Likeness(ScopedRule):
    is_pairwise: ClassVar[bool] = True

    tag: Annotated[Id | None, TAG] = None
    by: Annotated[Respect | None, RuleField("respect", "In place of a tag: day, provider or offer")] = None

    @model_validator(mode="after")
    def _has_one_respect(self) -> Self:
        if (self.tag is None) == (self.by is None):
            raise ValueError("give either tag or by, and not both" if self.tag else "give tag or by")
        return self

    @property
    def traits(self) -> Sequence[Trait]:
        return (Trait("tag", self.tag),) if self.tag else (TIME,) if self.by == "day" else ()

    @property
    def _respect(self) -> str:
        return self.by or self.traits[0].words

    def _values(self, conditions: Conditions, offer: Offer) -> Mapping[str, str]:
        """What is compared, to the words for it."""
        if self.tag:
            return tag_values(offer, self.tag)
        if self.by == "day" and offer.start:
            day = offer.start.astimezone(ZoneInfo(conditions.scenario.timezone)).date()
            return {day.isoformat(): format_day(day)}
        return {" ".join(offer.key): offer.title} if self.by == "offer" else {offer.provider: offer.provider}


class Same(_Likeness):
    """All the offers share a value of `tag` or, with `by`, their starting `day`, `provider` or `offer`."""

    title: ClassVar[str] = "All the same"

    kind: Literal["same"] = "same"

    def describe(self, scenario: Scenario) -> str:
        return f"The same {self._respect} throughout{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        if covered and not self._shared(conditions, covered):
            each = [
                f"{conditions.scenario.label(need)} ({', '.join(self._values(conditions, offer).values())})"
                for need, offer in covered.items()
            ]
            yield Breach(f"{listed(each)} have no {self._respect} in common", tuple(covered))

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        alike: dict[tuple[str, frozenset[str]], list[int]] = defaultdict(list)
        for need in covered.of_need:
            for option, offer in covered.each([need]):
                alike[need, frozenset(self._values(conditions, offer))].append(option)
        yield Share([(options, values) for (_, values), options in alike.items()])

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        shared = self._shared(conditions, covered)
        return f"the {self._respect} is {listed(shared)} for all" if len(covered) > 1 else None

    def _shared(self, conditions: Conditions, covered: Choices) -> list[str]:
        first, *others = (self._values(conditions, offer) for offer in covered.values())
        return [words for value, words in first.items() if all(value in other for other in others)]


class Different(_Likeness):
    """No two offers share a value of `tag` or, with `by`, their starting `day`, `provider` or `offer`."""

    title: ClassVar[str] = "All different"
    sees_parts = "separately"

    kind: Literal["different"] = "different"

    def describe(self, scenario: Scenario) -> str:
        return f"A different {self._respect} each time{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        having: dict[str, dict[str, str]] = defaultdict(dict)
        for need, offer in covered.items():
            for value, words in self._values(conditions, offer).items():
                having[value][need] = words
        shared: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for words_of in (each for each in having.values() if len(each) > 1):
            shared[tuple(words_of)].append(min(words_of.values()))
        for needs, values in shared.items():
            labels = listed([conditions.scenario.label(need) for need in needs])
            yield Breach(f"{labels} have the same {self._respect}, {listed(values)}", needs)

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        having: dict[str, dict[int, str]] = defaultdict(dict)
        for need in covered.of_need:
            for option, offer in covered.each([need]):
                for value in self._values(conditions, offer):
                    having[value][option] = need
        contested = (options for options in having.values() if len(set(options.values())) > 1)
        return (AtMost(dict.fromkeys(options, 1), 1) for options in contested)

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        return f"no two have the same {self._respect}" if len(covered) > 1 else None
