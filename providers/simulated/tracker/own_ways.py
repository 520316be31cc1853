"""The ways to get a task of a team's own project done: as planned, later, by another, or after the launch."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from babel.numbers import get_currency_precision

from providers.simulated.tracker.ways import OFFICE_HOURS
from shared.models import Json
from shared.project import CONTRACTORS, OwnProject, Work
from shared.protocol.offers import Offer
from shared.words import counted
from shared.workdays import between, later

OWNERS_DELAYS = (0, 1, 2, 3, 5, 10, 15, 20)
COLLEAGUES_DELAYS = (0, 5)
MOST_COLLEAGUES = 6
_NONE = {"days_delayed": 0, "launch_tasks_deferred": 0, "needed_tasks_cut": 0}


@dataclass(frozen=True)
class OwnWays:
    project: OwnProject
    provider: str

    def of(self, task: Work) -> Iterator[Offer]:
        """The first is the task as planned."""
        yield from (self._done_by(task, task.owner, delay) for delay in OWNERS_DELAYS)
        for colleague in self._colleagues(task):
            yield from (self._done_by(task, colleague, delay) for delay in COLLEAGUES_DELAYS)
        if self.project.rate:
            yield self._done_by(task, CONTRACTORS, 0)
        terms = {
            "title": "Cut from the launch" if task.needed else "Deferred: left out of the launch",
            "attributes": _NONE | {"launch_tasks_deferred": 1, "needed_tasks_cut": int(task.needed)},
        }
        yield self._offer(task, "deferred", self._past_the_end, terms)

    @cached_property
    def _names(self) -> dict[str, str]:
        return {member.id: member.name[:150] for member in self.project.team} | {CONTRACTORS: "a contractor"}

    @cached_property
    def _past_the_end(self) -> int:
        """One delay for all that are left out, so that they keep their order, behind all other work."""
        tasks = self.project.tasks
        last = max(self.project.launch, *(task.end for task in tasks))
        return len(between(min(task.start for task in tasks), last)) + max(OWNERS_DELAYS) + 1

    def _colleagues(self, task: Work) -> list[str]:
        """Of many, each task asks a different few, so that an absentee's tasks reach them all."""
        able = [
            member.id
            for member in self.project.team
            if member.id != task.owner and member.capacity and task.skill in (None, *member.skills)
        ]
        turn = task.row % len(able) if able else 0
        return (able[turn:] + able[:turn])[:MOST_COLLEAGUES]

    def _done_by(self, task: Work, who: str, delay: int) -> Offer:
        project, standing = self.project, who == task.owner and not delay
        title = self._names[who] if who == task.owner else f"Reassigned to {self._names[who]}"
        terms: Json = {
            "title": title
            + (f", {counted(delay, 'working day')} later" if delay else ", as planned" * standing),
            "standing": standing,
            "loads": {who: task.points},
            "skill": task.skill,
            "attributes": _NONE | {"days_delayed": delay},
        }
        if who == CONTRACTORS and project.rate:
            price = project.rate * task.points * 10 ** get_currency_precision(project.currency)
            terms |= {"price": price, "supplies": {who: task.points}}
        return self._offer(task, "planned" if standing else f"{who}+{delay}", delay, terms)

    def _offer(self, task: Work, name: str, delay: int, terms: Json) -> Offer:
        days = later(task.start, delay), later(task.end, delay)
        start, end = (datetime.combine(day, at, UTC) for day, at in zip(days, OFFICE_HOURS, strict=True))
        known = {"provider": self.provider, "id": f"{task.id}.{name}", "currency": self.project.currency}
        return Offer.model_validate({"price": 0, "start": start, "end": end, **known, **terms})
