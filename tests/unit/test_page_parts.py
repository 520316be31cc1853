from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordinator.scenario_file.rules import KINDS
from coordinator.ui.web.pages.axis import MOST_DAYS_BY_THE_HOUR, Axis
from coordinator.ui.web.pages.rule_forms import RuleForm
from coordinator.ui.web.pages.telemetry import MOST_WORKSPACES, Telemetry
from shared.tools.dispatch import AGENT

MONDAY = datetime(2027, 3, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
minutes = st.integers(0, 2_000_000).map(lambda count: timedelta(minutes=count))


@given(st.lists(st.tuples(minutes, minutes | st.just(HOUR)), min_size=1, max_size=12))
def test_the_axis_keeps_order_and_stays_readable_whatever_the_spans(pairs):
    spans = [(MONDAY + offset, MONDAY + offset + length) for offset, length in pairs]
    axis = Axis(spans, ZoneInfo("Asia/Kolkata"))
    places = [axis.place(moment) for moment in sorted(moment for span in spans for moment in span)]
    assert places == sorted(places)
    assert places[0] >= 0 and places[-1] <= 100
    assert len(axis.columns) <= 2 * MOST_DAYS_BY_THE_HOUR + 1


def test_an_hours_visit_stays_visible_beside_a_month_long_stay():
    visit = (MONDAY + 10 * HOUR, MONDAY + 11 * HOUR)
    axis = Axis([visit, (MONDAY + 15 * HOUR, MONDAY + timedelta(days=30))], UTC)
    assert axis.place(visit[1]) - axis.place(visit[0]) > 5


def test_a_visit_sits_under_its_hour_on_the_day_that_the_clocks_change():
    start = datetime(2026, 3, 8, 8, tzinfo=UTC)  # 04:00 in New York, just after the jump.
    axis = Axis([(start - 2 * HOUR, start)], ZoneInfo("America/New_York"))
    assert (axis.place(start), "04:00") in axis.marks()


@pytest.mark.parametrize("kind", KINDS)
def test_a_rules_form_has_every_field_so_saving_it_loses_nothing(kind):
    form = RuleForm("some", kind, {})
    assert form.title
    assert form.fields.keys() == KINDS[kind].model_fields.keys() - {"id", "kind"}


def test_telemetry_forgets_the_workspace_that_was_used_longest_ago():
    telemetry = Telemetry()
    for name in ["old", "busy", *map(str, range(MOST_WORKSPACES - 2)), "busy", "new"]:
        telemetry.record(name, tool="get_workspace", caller=AGENT, received=2, sent=900)
    assert (telemetry.of("old").agent_calls, telemetry.of("busy").sent) == (0, 1800)
