"""A delivery date that slips when people are overloaded."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Adjustment, Breach, Rule
from coordinator.domain.rules.capacity import MAX_PERCENT
from coordinator.domain.rules.constraints import AtMost, Constraint, Options
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.loads import peak_limits, peak_percent, stranded, workloads
from coordinator.domain.scenario import Scenario
from shared.times import format_day
from shared.words import counted

Day = Annotated[date, Field(ge=date(1970, 1, 1), le=date(2999, 12, 31))]
_FRIDAY = 4
_LONGEST_SLIP = 1_000_000  # Keeps an absurd load from running off the end of the calendar.


class DeliveryDate(Rule):
    """Slips a working day for each `points_per_day`, or part of it, of peak load above `slips_above`."""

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
        if (day := self.delivered(peak)) <= self.by:
            return
        late = f"delivery is {format_day(day, self.by)}, after {format_day(self.by, day)}"
        if slip := self.slip(peak):
            busiest = next(b for b in everyone if b.resource.person and b.percent == peak)
            who = busiest.resource.label
            late += f": with {who} at {peak}% it slips {counted(slip, 'working day')}"
            yield Breach(late, busiest.needs, resource=who)
        else:
            yield Breach(late)

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        if self.by < self.planned:
            yield AtMost({}, -1)
        else:
            spare = _working_day_number(self.by) - _working_day_number(self.planned)
            yield from peak_limits(conditions, options, self.slips_above + spare * self.points_per_day)

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        day = self.delivered(peak_percent(workloads(conditions, choices)))
        return f"delivery is {format_day(day, conditions.scenario.today)}"

    def adjustments(self) -> Sequence[Adjustment]:
        return [Adjustment(366, lambda days: self.changed(by=self.by + timedelta(days=days)))]

    def as_suggestion(self, scenario: Scenario) -> str:
        return f"delivering by {format_day(self.by, scenario.today)}"

    def slip(self, peak: int | None) -> int:
        return max(0, -((self.slips_above - (peak or 0)) // self.points_per_day))

    def delivered(self, peak: int | None) -> date:
        if not (slip := min(self.slip(peak), _LONGEST_SLIP)):
            return self.planned
        weeks, weekday = divmod(_working_day_number(self.planned) + slip, 5)
        return date.min + timedelta(weeks=weeks, days=weekday)


def _working_day_number(day: date) -> int:
    """Counts Mondays to Fridays from `date.min`, a Monday. A weekend counts as the Friday before it."""
    weeks, weekday = divmod((day - date.min).days, 7)
    return weeks * 5 + min(weekday, _FRIDAY)
