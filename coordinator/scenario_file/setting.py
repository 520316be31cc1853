"""What gives written amounts and times their meaning: a currency, a zone and a day to count from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta

from coordinator.domain.scenario import Scenario
from shared.models import Json
from shared.written.amounts import read_money
from shared.written.mistakes import Mistake
from shared.written.moments import read_day, read_moment


@dataclass(frozen=True)
class Setting:
    currency: str
    zone: str
    today: date
    _moments: dict[tuple[str, str], datetime] = field(default_factory=dict, compare=False)
    """By zone and text. A file's offers share few times."""

    @classmethod
    def of(cls, scenario: Scenario) -> "Setting":
        return cls(scenario.currency, scenario.timezone, scenario.today)

    def in_zone(self, zone: str) -> "Setting":
        return replace(self, zone=zone)

    def money(self, written: object) -> int:
        return read_money(written, self.currency)

    def day(self, written: object) -> date:
        return read_day(written, self.today)

    def moment(self, written: object) -> datetime:
        key = self.zone, str(written)
        if (moment := self._moments.get(key)) is None:
            moment = self._moments[key] = read_moment(written, self.zone, self.today)
        return moment

    def earliest(self, written: object) -> datetime:
        return read_moment(written, self.zone, self.today, whole_day_at=time.min)

    def end_of(self, written: object) -> datetime:
        """As `latest`, but a bare date lasts to the very stroke of midnight."""
        moment = self.latest(written)
        return moment if moment == self.earliest(written) else moment + timedelta(seconds=1)

    def latest(self, written: object) -> datetime:
        return read_moment(written, self.zone, self.today, whole_day_at=time(23, 59, 59))


def interpret(fields: Json, **readers: Callable[[object], object]) -> Json:
    """Replaces each field that has a reader by what it means."""
    for name in readers:
        if name in fields:
            try:  # Not `inside`, which costs more than most readers do.
                fields[name] = readers[name](fields[name])
            except Mistake as mistake:
                raise mistake.within(name) from None
    return fields
