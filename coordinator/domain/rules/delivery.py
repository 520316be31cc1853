"""A delivery date that slips when people are overloaded."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Adjustment, Breach, Ids, Rule, breach_by
from coordinator.domain.rules.capacity import MAX_PERCENT
from coordinator.domain.rules.constraints import AtMost, Constraint, Options
from coordinator.domain.rules.fields import NEEDS, RuleField
from coordinator.domain.rules.loads import peak_limits, peak_percent, stranded, workloads
from coordinator.domain.scenario import Scenario
from shared.protocol.offers import Offer
from shared.times import format_day
from shared.words import counted
from shared.workdays import Day, later, number_of

_LONGEST_SLIP = 1_000_000  # Keeps an absurd load from running off the end of the calendar.


class DeliveryDate(Rule):
    """Slips a working day for each `points_per_day`, or part of it, of peak load above `slips_above`.

    It also waits for the work on `needs` to end. Where capacity is weekly, none means all.
    """

    title: ClassVar[str] = "Delivery date"

    kind: Literal["delivery_date"] = "delivery_date"
    planned: Annotated[Day, RuleField("day", "Date if nothing slips", "2027-09-30")]
    by: Annotated[Day, RuleField("day", "Last acceptable date, if later")]
    slips_above: Annotated[int, RuleField("number", "Slips above this load, %", "100")] = Field(
        default=100, ge=0, le=MAX_PERCENT
    )
    points_per_day: Annotated[int, RuleField("number", "Load points per day of slip", "5")] = Field(
        default=5, ge=1, le=MAX_PERCENT
    )
    needs: Annotated[Ids, NEEDS] = ()

    @model_validator(mode="before")
    @classmethod
    def _due_as_planned(cls, fields: Any) -> Any:
        return (
            {"by": fields["planned"], **fields}
            if isinstance(fields, dict) and "planned" in fields
            else fields
        )

    def describe(self, scenario: Scenario) -> str:
        return f"Deliver by {format_day(self.by, scenario.today)}"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        everyone = workloads(conditions, choices)
        for workload in stranded(everyone):
            who = workload.resource.label
            yield Breach(f"nobody can take over the work of {who}", workload.needs, resource=who)
        peak = peak_percent(everyone)
        day = self.delivered(conditions, choices, peak)
        late = f"delivery is {format_day(day, self.by)}, after {format_day(self.by, day)}"
        if later(self.planned, min(slip := self.slip(peak), _LONGEST_SLIP)) > self.by:
            if not slip:
                yield Breach(late)
                return
            busiest = next(b for b in everyone if b.resource.person and b.percent == peak)
            who = busiest.resource.label
            cause = f"with {who} at {peak}% it slips {counted(slip, 'working day')}"
            yield Breach(f"{late}: {cause}", busiest.needs, resource=who)
        for need, offer in self._awaited(conditions, choices).items():
            if offer.end and self._ends_late(offer):
                words = f"ends on {format_day(offer.end)}, after {format_day(self.by)}"
                yield breach_by(conditions.scenario, need, words)

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        if self.by < self.planned:
            yield AtMost({}, -1)
            return
        spare = number_of(self.by) - number_of(self.planned)
        yield from peak_limits(conditions, options, self.slips_above + spare * self.points_per_day)
        if needs := [need for need in self._needs(conditions) if need in options.of_need]:
            yield options.forbid(self._ends_late, needs)

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        peak = peak_percent(workloads(conditions, choices))
        return (
            f"delivery is {format_day(self.delivered(conditions, choices, peak), conditions.scenario.today)}"
        )

    def adjustments(self) -> Sequence[Adjustment]:
        return [Adjustment(366, lambda days: self.changed(by=self.by + timedelta(days=days)))]

    def as_suggestion(self, scenario: Scenario) -> str:
        return f"delivering by {format_day(self.by, scenario.today)}"

    def slip(self, peak: int | None) -> int:
        return max(0, -((self.slips_above - (peak or 0)) // self.points_per_day))

    def delivered(self, conditions: Conditions, choices: Choices, peak: int | None) -> date:
        ends = (offer.end.date() for offer in self._awaited(conditions, choices).values() if offer.end)
        return max([later(self.planned, min(self.slip(peak), _LONGEST_SLIP)), *ends])

    def _needs(self, conditions: Conditions) -> Collection[str]:
        is_weekly = any(each.weekly for each in conditions.resources.values())
        return self.needs or (conditions.offers.keys() if is_weekly else ())

    def _awaited(self, conditions: Conditions, choices: Choices) -> Choices:
        needs = self._needs(conditions)
        return {need: offer for need, offer in choices.items() if offer.loads and need in needs}

    def _ends_late(self, offer: Offer) -> bool:
        return bool(offer.loads and offer.end and offer.end.date() > self.by)
