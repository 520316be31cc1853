"""Holds the names in rules and policies against what is on offer. A misspelt one would check nothing."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from coordinator.domain.conditions import Conditions
from coordinator.domain.rules import Rule
from coordinator.domain.scenario import Policy
from coordinator.domain.traits import folded
from shared.protocol.offers import Offer
from shared.words import listed
from shared.written.mistakes import Mistake, require_known


class KnownNames:
    """The attributes, tags and resources that the offers and facts use."""

    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions

    @cached_property
    def attributes(self) -> list[str]:
        return sorted({name for offer in self._offers() for name in offer.attributes})

    @cached_property
    def resources(self) -> list[str]:
        used = {name for offer in self._offers() for name in (*offer.loads, *offer.supplies)}
        return sorted(used | self._conditions.resources.keys())

    @cached_property
    def tags(self) -> dict[str, list[str]]:
        """Each with its values, which the first offer to use them spells."""
        spelt: dict[str, str] = {}
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for offer in self._offers():
            for tag, values in offer.tags.items():
                for value in values:
                    found[spelt.setdefault(tag.casefold(), tag)].setdefault(folded(value), value)
        return {tag: sorted(found[tag].values(), key=folded) for tag in sorted(found)}

    def check_rule(self, rule: Rule) -> None:
        for field, name in rule.names("tag"):
            if name.casefold() not in map(str.casefold, self.tags):
                self._require(name, list(self.tags), "tag", field)
        for field, name in rule.names("attribute"):
            self._require(name, self.attributes, "attribute", field)
        for field, name in rule.names("resources"):
            self._require(name, self.resources, "resource", field)

    def check_policy(self, policy: Policy) -> None:
        for name in policy.attributes:
            self._require(name, self.attributes, "attribute", "objectives")

    def _offers(self) -> Iterator[Offer]:
        return (offer for offers in self._conditions.offers.values() for offer in offers)

    def _require(self, name: str, known: list[str], noun: str, field: str) -> None:
        try:
            require_known([name], known, noun, field)
        except Mistake as mistake:
            scenario, offers = self._conditions.scenario, self._conditions.offers
            if bare := [need.label for need in scenario.needs if not offers.get(need.id)]:
                mistake.fix += f" Nothing is on offer for {listed(bare)}, which may be the cause."
            raise
