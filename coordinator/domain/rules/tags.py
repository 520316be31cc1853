"""Rules about the words that offers are tagged with."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Breach, breach_by
from coordinator.domain.rules.constraints import AtMost, Constraint, Options
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import ScopedRule
from coordinator.domain.scenario import Scenario
from coordinator.domain.traits import Trait, folded, tag_values
from shared.models import Id, Label
from shared.protocol.offers import Offer
from shared.words import capitalised, listed

TAG = RuleField("tag", "Tag", "cuisine")
Values = Annotated[
    tuple[Label, ...],
    Field(max_length=100),
    AfterValidator(lambda values: tuple({folded(value): value for value in values}.values())),
]


class _TagRule(ScopedRule):
    tag: Annotated[Id, TAG]

    @property
    def traits(self) -> Sequence[Trait]:
        return (Trait("tag", self.tag),)

    @property
    def _name(self) -> str:
        return self.traits[0].words


class Match(_TagRule):
    """Each offer's `tag` has one of the values in `any_of`, and none of those in `none_of`."""

    title: ClassVar[str] = "Match a tag"

    kind: Literal["match"] = "match"
    any_of: Annotated[Values, RuleField("values", "Has one of these values")] = ()
    none_of: Annotated[Values, RuleField("values", "Has none of these values")] = ()

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if not self.any_of and not self.none_of:
            raise ValueError("give any_of, none_of or both")
        return self

    @property
    def judges_each_alone(self) -> bool:
        return True

    def describe(self, scenario: Scenario) -> str:
        sides = [f"is {_either(self.any_of)}"] if self.any_of else []
        sides += [f"is not {_either(self.none_of)}"] if self.none_of else []
        return f"{capitalised(self._name)} {', and '.join(sides)}{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        for need, offer in covered.items():
            if fault := self._fault_in(offer):
                yield breach_by(conditions.scenario, need, fault)

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        yield covered.forbid(self._fault_in)

    def finding(self, conditions: Conditions, covered: Choices) -> str:
        return "every offer matches"

    def _fault_in(self, offer: Offer) -> str | None:
        has = tag_values(offer, self.tag)
        if unwanted := _among(self.none_of, has):
            return f"has {self._name} {' and '.join(unwanted)}, which is ruled out"
        if self.any_of and not _among(self.any_of, has):
            return f"has {self._name} {' and '.join(has.values())}, not {_either(self.any_of)}"
        return None


class Cover(_TagRule):
    """Each of the `values` of a `tag` occurs in at least one offer."""

    title: ClassVar[str] = "Cover some values"

    kind: Literal["cover"] = "cover"
    values: Annotated[Values, Field(min_length=1), RuleField("values", "Each of these occurs at least once")]

    @property
    def judges_the_whole(self) -> bool:
        return True

    def describe(self, scenario: Scenario) -> str:
        return f"The plan includes {self._name} {listed(self.values)}{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        found = {value for offer in covered.values() for value in tag_values(offer, self.tag)}
        if missing := [value for value in self.values if folded(value) not in found]:
            yield Breach(f"nothing has {self._name} {_either(missing)}")

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        having: dict[str, dict[int, int]] = {folded(value): {} for value in self.values}
        for option, offer in covered.each():
            for value in tag_values(offer, self.tag).keys() & having.keys():
                having[value][option] = -1
        return (AtMost(weights, -1) for weights in having.values())

    def finding(self, conditions: Conditions, covered: Choices) -> str:
        return "each is in the plan"


def _among(values: Sequence[str], has: Mapping[str, str]) -> list[str]:
    return [has[key] for key in map(folded, values) if key in has]


def _either(values: Sequence[str]) -> str:
    return listed(values, style="or")
