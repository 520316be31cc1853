"""One run's clock and dice. Every random choice comes from here, so a seed replays the run."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from random import Random

START = datetime(2030, 1, 7, 9, tzinfo=UTC)
MAX_NESTING = 2
THEMES = {
    "real businesses": 0.2,
    "withdrawals and changes": 0.1,
    "a restore": 0.15,
    "hand settlement": 0.1,
    "all or nothing": 0.1,
    "after": 0.05,
}
"""The share of runs that has each. With a few in a run, runs stay short and still meet every mix."""
BY_HAND, BY_HAND_EVERY = "a step by hand", 12
"""This theme goes by the seed and takes no throw of the dice."""


class Chance:
    def __init__(self, seed: int) -> None:
        self.dice = Random(seed)
        self.now = START
        self.tally: Counter[str] = Counter()
        self.themes = {name for name, share in THEMES.items() if self.dice.random() < share}
        if seed % BY_HAND_EVERY == 0:
            self.themes.add(BY_HAND)
        self.tally.update(f"theme: {name}" for name in sorted(self.themes))
        self.trace: list[tuple[datetime, str]] = []
        self.interruptions: dict[str, Callable[[], object]] = {}
        """What may happen while a call or an append is in mid-air. Each says whether it did anything."""
        self.stormy = False
        self._rates: dict[str, float] = {}
        self._nesting = 0

    def pass_time(self, seconds: float) -> None:
        self.now += timedelta(seconds=seconds)

    def note(self, text: str) -> None:
        self.trace.append((self.now, text))

    def count(self, trouble: str) -> None:
        self.tally[trouble] += 1
        self.note(f"! {trouble}")

    def draw(self, source: str, troubles: Sequence[str], rates: Sequence[float]) -> str | None:
        """One of the troubles, or None. A run keeps one rate for each source, so runs differ in kind."""
        if not self.stormy:
            return None
        if source not in self._rates:
            self._rates[source] = self.dice.choice(rates)
        return self.dice.choice(troubles) if self.dice.random() < self._rates[source] else None

    def happens(self, theme: str, share: float) -> bool:
        return self.stormy and theme in self.themes and self.dice.random() < share

    def interrupt(self) -> None:
        """Stands in for threads: another actor runs here, and the caller resumes with a stale view."""
        if self._nesting == MAX_NESTING or not self.interruptions:
            return
        if name := self.draw("interruption", list(self.interruptions), (0.03, 0.1, 0.25)):
            self._nesting += 1
            self.note(f"? {name}")
            try:
                if self.interruptions[name]():
                    self.tally[name] += 1
            finally:
                self._nesting -= 1
