"""Every way to get a task done, as offers: as planned, reassigned, split, delayed or deferred."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import combinations

from providers.simulated.tracker.project import LAUNCH_DAY, Project, Task, working_day
from shared.models import Json
from shared.project import CONTRACTORS
from shared.protocol.offers import Offer

BLOCK_POINTS = 20  # Four contractor days.
HANDOVER_DAYS = 1
OFFICE_HOURS = time(9), time(17)
# Every offer states every count, since one that is left unsaid is unknown and not zero.
NONE_OF_EACH = dict.fromkeys(
    ("split_tasks", "days_delayed", "launch_tasks_deferred", "other_tasks_waiting"), 0
)


def crews(task: Task) -> Iterator[dict[str, int]]:
    """The points that each would carry. The owner alone comes first."""
    team = (task.owner, *task.colleagues)
    yield from ({person: task.points} for person in team)
    if not task.divisible:
        return
    yield {CONTRACTORS: task.points}
    groups = [group for size in (1, 2, 3) for group in combinations(team, size)]
    yield from (_shared(task.points, group) for group in groups if len(group) > 1)
    for outside in range(BLOCK_POINTS, task.points, BLOCK_POINTS):
        rest = task.points - outside
        # Sharing out less than a block each would cost more in talk than it saves.
        worthwhile = (group for group in groups if len(group) == 1 or rest >= len(group) * BLOCK_POINTS)
        yield from (_shared(rest, group) | {CONTRACTORS: outside} for group in worthwhile)


def _shared(points: int, group: tuple[str, ...]) -> dict[str, int]:
    share, odd = divmod(points, len(group))
    return {person: share + (place < odd) for place, person in enumerate(group)}


@dataclass(frozen=True)
class Ways:
    project: Project
    provider: str
    today: date

    def of(self, task: Task) -> Iterator[Offer]:
        """The first is the task as planned."""
        for delay in (0, HANDOVER_DAYS) if task.after else (0,):
            yield from (self._before_launch(task, crew, delay) for crew in crews(task))
        if task.scope != "critical":
            yield self._after_launch(task)

    def cut(self, task: Task) -> Offer:
        """For a task that the launch needs. Those that are cut keep their order."""
        terms = {
            "title": "Cut from the launch",
            "detail": f"Frees {task.points} points before the launch.",
            "attributes": NONE_OF_EACH | {"launch_tasks_deferred": 1},
        }
        return self._offer(task, "cut", LAUNCH_DAY + 1 + task.first_day, 0, terms)

    def _before_launch(self, task: Task, crew: dict[str, int], delay: int) -> Offer:
        stays = crew.keys() == {task.owner}
        standing, handover = stays and not delay, 0 if stays else HANDOVER_DAYS
        parts = [f"{who}{points}" for who, points in crew.items()] if len(crew) > 1 else list(crew)
        counts = {"split_tasks": int(len(crew) > 1), "days_delayed": delay}
        terms = {
            "title": self._title(task, crew, delay),
            "detail": f"{task.points} points of {task.skill} work." + handover * " The handover adds a day.",
            "standing": standing,
            "loads": crew,
            "skill": task.skill,
            "attributes": NONE_OF_EACH | counts,
        }
        name = "planned" if standing else "+".join(parts) + delay * "-later"
        return self._offer(task, name, task.first_day + delay, handover, terms)

    def _after_launch(self, task: Task) -> Offer:
        is_scope = task.scope == "optional"
        terms = {
            "title": "Deferred: left out of the launch" if is_scope else "Waits until after the launch",
            "detail": f"Frees {task.points} points before the launch.",
            "attributes": NONE_OF_EACH | {"launch_tasks_deferred" if is_scope else "other_tasks_waiting": 1},
        }
        return self._offer(task, "deferred" if is_scope else "waits", LAUNCH_DAY + 1, 0, terms)

    def _title(self, task: Task, crew: Mapping[str, int], delay: int) -> str:
        names = {**self.project.people, CONTRACTORS: "a contractor"}
        if len(crew) > 1:
            title = "Split: " + ", ".join(f"{names[who]} {points}" for who, points in crew.items())
        elif task.owner not in crew:
            title = f"Reassigned to {names[next(iter(crew))]}"
        else:
            title = names[task.owner] + ("" if delay else ", as planned")
        return title + delay * ", a day later"

    def _offer(self, task: Task, name: str, first_day: int, extra_days: int, terms: Json) -> Offer:
        days = first_day, first_day + task.last_day - task.first_day + extra_days
        start, end = (
            datetime.combine(working_day(self.today, day), hour, UTC)
            for day, hour in zip(days, OFFICE_HOURS, strict=True)
        )
        offer_id = f"{task.id}.{name}"
        return Offer(
            provider=self.provider, id=offer_id, price=0, currency="USD", start=start, end=end, **terms
        )
