"""Reads the connected calendar that a `busy` rule names."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from typing import TypeVar
from zoneinfo import ZoneInfo

from coordinator.accounts.access import Access
from coordinator.adapters.providers.directory import Directory
from coordinator.domain.rules import Rule
from coordinator.domain.rules.busy import Busy
from coordinator.domain.scenario import Scenario
from coordinator.scenario_file.busy_times import CALENDAR_DAYS
from shared.connector_file import AskBusy
from shared.refusal import Refusal
from shared.spans import Span
from shared.tools.dispatch import Caller

R = TypeVar("R", bound=Rule)


def with_calendar(
    directory: Directory,
    access: Access,
    caller: Caller,
    rule: R,
    scenario: Scenario,
    refs: Iterable[str] = (),
) -> R:
    """`refs` are the workspace's own: a booking must not stand in its own way."""
    if not (isinstance(rule, Busy) and isinstance(rule.calendar, str)):
        return rule
    if access.refusal(caller, "owner"):  # The rule would show them a diary that is not theirs.
        message = "Only the owner's plans can read a connected calendar."
        raise Refusal("forbidden", message, "Give the text of an .ics file of your own.")
    since = datetime.combine(scenario.today, time.min, ZoneInfo(scenario.timezone))
    asked = AskBusy(wanted=Span(start=since, end=since + timedelta(CALENDAR_DAYS)), ignoring=tuple(refs))
    return rule.model_copy(update={"calendar": directory.busy_times(rule.calendar, asked)})
