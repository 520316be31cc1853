"""The person-by-week picture: each load as things stand, and under the plan in view."""

from datetime import date
from typing import NamedTuple

from coordinator.domain.measures import Measures, WeekLoad
from coordinator.domain.rules import Capacity
from coordinator.ui.web.pages.scene import Scene


class Cell(NamedTuple):
    before: WeekLoad | None
    after: WeekLoad | None
    allowed: int

    @property
    def is_changed(self) -> bool:
        before, after = (each.percent if each else 0 for each in (self.before, self.after))
        return before != after

    @property
    def level(self) -> str:
        percent = self.after.percent if self.after else 0
        if percent is None or percent > self.allowed:
            return "over"
        return "away" if self.after and self.after.is_away else "full" if percent > 100 else "fits"


class Row(NamedTuple):
    id: str
    label: str
    cells: list[Cell]


class Weeks(NamedTuple):
    mondays: list[date]
    rows: list[Row]


def weeks(scene: Scene, before: Measures, after: Measures) -> Weeks | None:
    then, now = ({(e.id, week.monday): week for e in m.loads for week in e.weeks} for m in (before, after))
    if not (mondays := sorted({monday for _, monday in (*then, *now)})):
        return None

    def allowed(person: str) -> int:
        rules = (
            r for r in scene.problem.rules if isinstance(r, Capacity) and person in (r.resources or [person])
        )
        return 100 + min((rule.max_overload_percent for rule in rules), default=0)

    rows = []
    for each in (each for each in after.loads if each.weeks):
        most = allowed(each.id)
        cells = [Cell(then.get((each.id, day)), now.get((each.id, day)), most) for day in mondays]
        rows.append(Row(each.id, each.label, cells))
    return Weeks(mondays, rows)
