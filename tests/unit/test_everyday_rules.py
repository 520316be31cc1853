"""What the rules about tags, places, days and counts accept, and the words in which they refuse."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from coordinator import planner
from coordinator.domain.checks import check_plan
from coordinator.domain.rules import KINDS
from coordinator.domain.rules.places import km_between
from coordinator.scenario_file import json_schema, read_rule, read_scenario
from shared.protocol.offers import Place
from shared.refusal import Refusal
from tests.support.problems import choose, ids_of, problem_with, slot

HOME, MARKET = {"name": "Home", "lat": 0, "lon": 0}, {"name": "Market", "lat": 0, "lon": 0.1}  # 11.1 km
ABROAD = {"name": "Abroad", "lat": 50, "lon": 0}
DAY = {  # Monday 1 March 2027.
    "lunch": [slot("l", 300, "12:00", "13:00", tags={"cuisine": ["Thai", "Cafe"]}, place=HOME)],
    "tea": [slot("t", 100, "13:30", "14:00", tags={"Cuisine": "cafe"}, place=MARKET)],
    "dinner?": [slot("d", 500, "23:00", "23:30", day=1, tags={"cuisine": "Thai"}, place=HOME)],
}
PAIR = ["lunch", "tea"]


def verdict(needs, rule):
    problem = problem_with(needs, rule)
    check = check_plan(problem, {need: offers[0] for need, offers in problem.offers.items()})[-1]
    assert check.applies
    return None if check.ok else check.message


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        ("match", {"tag": "cuisine", "any_of": ["THAI", "Cafe", "Sushi"]}, None),
        ("match", {"tag": "cuisine", "any_of": "Thai"}, "Tea has cuisine cafe, not Thai."),
        (
            "match",
            {"tag": "cuisine", "none_of": ["thai"], "needs": PAIR},
            "Lunch has cuisine Thai, which is ruled out.",
        ),
        ("same", {"tag": "cuisine", "needs": PAIR}, None),
        (
            "same",
            {"tag": "cuisine"},
            "Lunch (Thai, Cafe), Tea (cafe) and Dinner (Thai) have no cuisine in common.",
        ),
        ("same", {"by": "day", "needs": PAIR}, None),
        ("different", {"by": "day"}, "Lunch and Tea have the same day, Mon 1 Mar."),
        ("different", {"by": "offer"}, None),
        ("different", {"tag": "cuisine", "needs": PAIR}, "Lunch and Tea have the same cuisine, Cafe."),
        ("cover", {"tag": "cuisine", "values": ["thai", "cafe"]}, None),
        ("cover", {"tag": "cuisine", "values": ["Thai", "Greek"]}, "Nothing has cuisine Greek."),
        ("earliest", {"at": "+0d 12:00"}, None),
        ("earliest", {"at": "+1d", "needs": "tea"}, "Tea starts Mon 1 Mar 13:30, before Tue 2 Mar 00:00."),
        ("daily_window", {"weekdays": "Monday to Tues"}, None),
        ("daily_window", {"weekdays": ["mon", "weekend"]}, "Dinner is on Tue."),
        ("busy", {"spans": ["+0d 13:00-13:30", {"start": "+0d 14:00", "end": "+1d 23:00"}]}, None),
        ("busy", {"spans": ["+1d"]}, "Dinner overlaps the busy time Tue 2 Mar 00:00 – Wed 3 Mar 00:00."),
        ("during", {"need": "tea", "within": "lunch"}, "Tea ends 1 h after Lunch."),
        ("near", {"max_km": 11.2}, None),
        ("near", {"max_km": 11.1, "needs": PAIR}, "Lunch at Home is 11.2 km from Tea at Market."),
        ("count", {"min": 1, "max": 1}, None),
        ("count", {"max": 1, "needs": ["tea", "dinner"]}, "The plan includes 2, over the limit of 1."),
        ("budget", {"max": 400, "needs": PAIR}, None),
        ("budget", {"max": 399, "needs": PAIR}, "Total ₹400 is over the ₹399 budget."),
        ("no_overlap", {"travel_kmh": 23}, None),
        (
            "no_overlap",
            {"travel_kmh": 23, "gap_minutes": 5},
            "Lunch, Mon 1 Mar 12:00–13:00, needs 35 min to travel the 11.2 km "
            "between it and Tea, Mon 1 Mar 13:30–14:00.",
        ),
    ],
)
def test_a_rule_holds_up_to_its_edge_and_gives_figures_past_it(kind, fields, message):
    assert verdict(DAY, {"kind": kind, **fields}) == message


def night(start, end):
    return {"gig": [{"id": "g", "price": 1, "start": start, "end": end}]}


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        ("+4d 23:00", "+5d 01:00", None),
        ("+5d 00:30", "+5d 02:00", None),
        ("+4d 00:30", "+4d 01:00", "Gig is on Thu night."),
        ("+4d 21:00", "+4d 23:00", "Gig starts at 21:00, before 22:00."),
        ("+4d 23:00", "+5d 02:01", "Gig ends at 02:01, after 02:00 the next day."),
        ("+4d 23:00", "+6d 01:00", "Gig ends at 01:00 on a later day, after 02:00 the next day."),
    ],
)
def test_the_small_hours_belong_to_the_evening_before(start, end, message):
    friday_night = {"kind": "daily_window", "not_before": "22:00", "not_after": "2 AM", "weekdays": ["fri"]}
    assert verdict(night(start, end), friday_night) == message


@pytest.mark.parametrize("opens", [None, "00:00", "18:00"])
@pytest.mark.parametrize("midnight", ["24:00", "00:00", "Midnight", "12am", "12:00 AM"])
def test_a_window_may_end_at_midnight(opens, midnight):
    rule = {"kind": "daily_window", "not_before": opens, "not_after": midnight}
    assert verdict(night("+0d 22:00", "+0d 24:00"), rule) is None
    assert verdict(night("+0d 22:00", "+1d 00:01"), rule) == "Gig ends at 00:01, after midnight."


def test_distances_are_great_circles():
    heathrow, kennedy = (
        Place(name="LHR", lat=51.47, lon=-0.4543),
        Place(name="JFK", lat=40.6413, lon=-73.7781),
    )
    assert round(km_between(heathrow, kennedy)) == 5540
    assert round(km_between(Place(name="W", lat=0, lon=179.5), Place(name="E", lat=0, lon=-179.5))) == 111


def test_a_flight_carries_the_traveller_faster_than_the_rule_does():
    needs = {
        "lunch": DAY["lunch"],
        "flight?": [slot("f", 900, "14:00", "20:00", place=HOME, end_place=ABROAD)],
        "show": [slot("s", 1, "20:00", "22:00", place=ABROAD)],
    }
    solution = planner.plan(problem_with(needs, {"kind": "no_overlap", "travel_kmh": 30}))
    assert ids_of(solution) == {"lunch": "l", "flight": "f", "show": "s"}


def test_travel_cannot_be_checked_where_nothing_has_a_place():
    needs = {"a": [slot("a", 1, "10:00", "11:00")], "b": [slot("b", 1, "12:00", "13:00")]}
    assert "does not state its place" in verdict(needs, {"kind": "no_overlap", "travel_kmh": 30})


def test_a_budget_for_some_needs_counts_their_fees_and_nothing_else():
    needs = {"van": [slot("old", 50, cancel_fee=20), slot("new", 40)], "tea": DAY["tea"]}
    problem = problem_with(needs, {"kind": "budget", "max": 55, "needs": "van"}, already_spent=999)
    problem = replace(problem, booked=choose(problem, van="old"))
    assert (
        check_plan(problem, choose(problem, van="new", tea="t"))[-1].message
        == "Total ₹60 is over the ₹55 budget."
    )


@pytest.mark.parametrize(
    ("rule", "suggestion"),
    [
        ({"kind": "near", "max_km": 2}, "within 11.2 km"),
        ({"kind": "earliest", "at": "+0d 13:00"}, "before Mon 1 Mar 12:00"),
        ({"kind": "count", "min": 3}, "at least 1 of"),
        ({"kind": "budget", "max": 1, "needs": "tea"}, "a budget of ₹100 (Tea)"),
        ({"kind": "no_overlap", "travel_kmh": 5}, "at 23 km/h"),
        ({"kind": "daily_window", "not_before": "13:00", "not_after": "02:00"}, "starts before 12:00"),
    ],
)
def test_a_figure_gives_way_by_the_least_that_works(rule, suggestion):
    [relaxation] = planner.plan(problem_with(DAY, rule)).impasse.relaxations
    assert suggestion in relaxation.text


@pytest.mark.parametrize("placeholder", [None, "", 0, False, [], [""], [{"start": "", "end": ""}]])
def test_placeholders_in_the_fields_of_other_kinds_mean_nothing(placeholder):
    meant = {"id": "r", "kind": "match", "tag": "cuisine", "any_of": ["Thai"]}
    padding = {name: placeholder for rule in KINDS.values() for name in rule.written_fields()}
    own = {"soft": None, "none_of": [], "needs": [""]}
    assert read_rule(padding | own | meant, problem_with(DAY)) == read_rule(meant, problem_with(DAY))


def test_zero_is_a_figure_wherever_it_can_be_one():
    assert read_rule({"id": "r", "kind": "count", "max": 0}, problem_with(DAY)).max == 0
    assert read_rule({"id": "r", "kind": "no_overlap", "travel_kmh": 0}, problem_with(DAY)).travel_kmh is None


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"kind": "match", "tag": "cusine", "any_of": "Thai"}, 'Did you mean "cuisine"?'),
        ({"kind": "match", "tag": "cuisine"}, "give any_of, none_of or both"),
        ({"kind": "same", "tag": "cuisine", "by": "day"}, "not both"),
        ({"kind": "same", "by": "week"}, "'day', 'provider' or 'offer'"),
        ({"kind": "daily_window", "weekdays": ["t"]}, '"t" is not a day of the week'),
        ({"kind": "daily_window", "not_after": "24:30"}, "is not a time of day"),
        ({"kind": "busy", "spans": [["+2d", "+0d"]]}, "end must be after start"),
        ({"kind": "busy", "calendar": "/home/me/work.ics"}, "is a path or an address"),
        ({"kind": "no_overlap", "gap_minuts": 0}, 'Did you mean "gap_minutes"?'),
        ({"kind": "near", "max_km": 1, "min": 3}, "min: is not a known field"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_cause(rule, words):
    with pytest.raises(Refusal) as refused:
        read_rule({"id": "r", **rule}, problem_with(DAY))
    assert words in f"{refused.value.message} {refused.value.fix}"


HEAD = 'title = "T"\ncurrency = "INR"\ntimezone = "UTC"\n'
NEED = 'id = "a"\noffers = [{id = "x", price = 1}]\n'


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (f"[needs]\n{NEED}", "Write [[needs]]"),
        (f'[[needs]]\n{NEED}rules = [{{id = "b", kind = "budget", max = 1}}]', "Move `rules = ...` above"),
        (f'[[needs]]\n{NEED}[needs.query]\nitem = "x"\nrules = [{{id = "b"}}]', "Move `rules = ...` above"),
        (f"[needs]\n{NEED}[needs]\n{NEED}", "Write [[needs]]"),
    ],
)
def test_a_slip_in_toml_says_what_to_type_or_move(text, fix):
    with pytest.raises(Refusal) as refused:
        read_scenario((HEAD + text).encode(), "plan.toml")
    assert fix in refused.value.fix


def test_fees_are_read_in_money_and_in_the_offers_own_zone():
    terms = {
        "zone": "Europe/London",
        "cancel_fees": [{"from": "+2d", "fee": "1,000"}],
        "final_from": "+3d 18:00",
    }
    [offer] = problem_with({"room": [slot("r", 5000, **terms)]}).offers["room"]
    assert (offer.cancel_fees[0].since, offer.cancel_fees[0].fee) == (
        datetime(2027, 3, 3, tzinfo=UTC),
        100_000,
    )
    assert offer.final_from == datetime(2027, 3, 4, 18, tzinfo=UTC)


def test_the_flat_schema_stays_brief():
    fields = json_schema()["$defs"]["WrittenRule"]["properties"].values()
    assert max(len(field.get("description", "")) for field in fields) <= 150
