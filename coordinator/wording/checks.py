"""The mark that a check earns. A tick means that something was checked and held."""

from collections import Counter
from collections.abc import Iterable

from coordinator.domain.checks import Check
from coordinator.wording.labels import Tag

_FAILS, _NOT_MET = Tag("Fails", "bad"), Tag("Not met", "warn")
_PASSES, _IDLE = Tag("Passes", "good"), Tag("Nothing to check")
_UNKNOWN, _UNSURE = Tag("Cannot be checked", "bad"), Tag("Cannot be checked", "warn")
_COUNTED = {
    _FAILS: "failing",
    _UNKNOWN: "that cannot be checked",
    _UNSURE: "unchecked",
    _NOT_MET: "not met",
    _PASSES: "passing",
    _IDLE: "with nothing to check",
}


def check_mark(check: Check) -> Tag:
    if check.unknown:
        return _UNSURE if check.soft else _UNKNOWN
    if not check.ok:
        return _NOT_MET if check.soft else _FAILS
    return _PASSES if check.applies else _IDLE


def checks_in_brief(checks: Iterable[Check]) -> Tag:
    """How many earned each mark, in the colour of the worst."""
    counts = Counter(map(check_mark, checks))
    marks = [mark for mark in _COUNTED if counts[mark]]
    words = ", ".join(f"{counts[mark]} {_COUNTED[mark]}" for mark in marks)
    return Tag(words, marks[0].tone if marks else "")
