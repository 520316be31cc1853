"""Ordinary files are read exactly; doubtful ones are refused by field."""

import json
import tomllib
from datetime import UTC, date, datetime, time
from pathlib import Path
from random import Random

import jsonschema
import pytest

from coordinator import planner
from coordinator.scenario_file import (
    MAX_BYTES,
    WrittenRule,
    bundled,
    json_schema,
    listed_problem,
    read_rule,
    read_scenario,
    write_rule,
)
from coordinator.scenario_file.rules import resolve_rule
from coordinator.ui.cli.output import exit_status
from shared.refusal import Refusal
from tests.support.problems import TODAY, ids_of, read, slot
from tests.support.random_problems import random_problem

DOCS = Path(__file__).parents[2] / "docs"
NEEDS = [{"id": "a", "offers": [slot("x", 1)]}, {"id": "b", "offers": [slot("y", 1)]}]
TOML = """title = "Déménagement 引っ越し"
currency = "EUR"
timezone = "Europe/Paris"
today = 2027-03-01
rules = [{id = "tôt", kind = "daily_window", not_before = 10:00:00}]
[[needs]]
id = "बिजली"
offers = [{id = 1, price = 19.99, start = 2027-03-01T10:00:00, end = 2027-03-01T10:00:00Z}]
"""


def rule(currency="INR", timezone="Asia/Kolkata", **written):
    return read(needs=NEEDS, rules=[{"id": "r", **written}], currency=currency, timezone=timezone).rules[0]


def refusal(action, *arguments, **fields):
    with pytest.raises(Refusal) as caught:
        action(*arguments, **fields)
    assert exit_status(caught.value.code) == 2
    return f"{caught.value.message} {caught.value.fix}"


@pytest.mark.parametrize(
    "written",
    [5000, 5000.0, "5000", "5,000", "5000.00", "₹5,000", "Rs. 5000", "5 000", "5.000,00", "5000 INR"],
)
def test_amounts_are_read_as_people_write_them(written):
    assert rule(kind="budget", max=written).max == 500_000


@pytest.mark.parametrize(
    ("written", "currency", "minor"),
    [("1,50,000", "INR", 15_000_000), (500, "JPY", 500), ("1.234", "KWD", 1234)],
)
def test_amounts_follow_the_currency(written, currency, minor):
    assert rule(currency, kind="budget", max=written).max == minor


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("5.000", "ambiguous"),
        ("5,00", "ambiguous"),
        ("$50", "cannot be mixed"),
        ("5k", "not an amount"),
        (19.999, "more decimals"),
        (-1, "not an amount"),
        (True, "not an amount"),
        (float("nan"), "not an amount"),
        (10**40, "too large"),
    ],
)
def test_doubtful_amounts_are_refused(written, cause):
    said = refusal(rule, kind="budget", max=written)
    assert "rules[r].max" in said
    assert cause in said


@pytest.mark.parametrize(
    ("written", "meant"), [("10:00", 10), ("10 AM", 10), ("10pm", 22), ("12 a.m.", 0), ("12:00 PM", 12)]
)
def test_times_of_day_are_read_on_either_clock(written, meant):
    assert rule(kind="daily_window", not_before=written).not_before == time(meant)


@pytest.mark.parametrize(
    "written",
    [
        "2027-03-15T18:00",
        "2027-03-15 6 PM",
        "2027-03-15T12:30:00Z",
        "2027-03-15T13:30+01:00",
        "+14d 18:00",
        "15/03/2027 18:00",
        "Mon 15 March 2027, 6pm",
        "Mar 15th, 2027 at 18:00",
    ],
)
def test_moments_are_read_in_the_scenarios_zone(written):
    assert rule(kind="deadline", at=written).at == datetime(2027, 3, 15, 12, 30, tzinfo=UTC)


def test_the_afternoon_on_which_the_clocks_change_uses_the_new_offset():
    deadline = rule(timezone="America/New_York", kind="deadline", at="2026-03-08T13:00")
    assert deadline.at == datetime(2026, 3, 8, 17, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("2026-03-08T02:30", "does not exist"),
        ("2026-11-01T01:30", '"2026-11-01T01:30-04:00" or "2026-11-01T01:30-05:00"'),
        ("01/02/2027 10:00", '"2027-01-02" or "2027-02-01"'),
        ("5 March 10:00", "not a date"),
        ("Tue 15 March 2027", "not a date"),
        ("2027-02-30", "not a date"),
        ("2027-03-05 10:00 EST", "not a date"),
        ("2027-03-05 13 PM", "not a time"),
        ("0001-01-01", "out of range"),
    ],
)
def test_doubtful_moments_are_refused(written, cause):
    said = refusal(rule, timezone="America/New_York", kind="deadline", at=written)
    assert "rules[r].at" in said
    assert cause in said


def test_an_offers_times_are_local_to_its_own_zones():
    flight = slot("f", 1, "10:00", "15:00", zone="Asia/Dubai", end_zone="Europe/London")
    [offer] = read(needs=[{"id": "a", "offers": [flight]}]).scenario.needs[0].offers
    assert (offer.start.hour, offer.end.hour) == (6, 15)


def test_a_file_saved_on_windows_reads_the_same():
    plain = read_scenario(TOML.encode(), "a.toml")
    assert read_scenario(TOML.replace("\n", "\r\n").encode("utf-8-sig"), "a.toml") == plain
    [offer] = plain.scenario.need("बिजली").offers
    assert (offer.price, offer.start.hour, offer.end.hour, plain.scenario.today) == (1999, 9, 10, TODAY)


def orders(*pairs):
    return [{"id": first + then, "kind": "order", "first": first, "then": then} for first, then in pairs]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"needs": NEEDS * 2}, 'needs: duplicate id "a"'),
        ({"needs": [{"id": "a", "offers": [slot("x", 1)] * 2}]}, 'needs[a].offers: duplicate id "x"'),
        (
            {"needs": [{"id": "a", "offers": [{"id": "x", "prise": 1}]}]},
            'needs[a].offers[x].prise: is not a known field. Did you mean "price"?',
        ),
        ({"needs": [{"id": "a", "offers": [slot("x", 1, currency="USD")]}]}, "cannot be mixed"),
        ({"needs": [{"id": "a", "offers": [slot("x", 1, "11:00", "10:00")]}]}, "[x]: end is before start"),
        ({"needs": [{"id": "a"}]}, "needs[a]: has neither"),
        ({"needs": [{"id": "a", "provider": "http://example.com"}]}, "needs[a].provider"),
        ({"needs": [{"id": f"n{n}", "provider": "p"} for n in range(201)]}, "at most 200"),
        ({"timzone": "UTC"}, 'Did you mean "timezone"?'),
        ({"timezone": "IST"}, "not a time zone"),
        ({"currency": "RUPEES"}, "not a currency"),
        ({"rules": orders("ab", "ba")}, "ab, ba form a cycle"),
        ({"rules": orders("az")}, 'rules[az].then: there is no need "z"'),
        ({"rules": [{"id": "r", "kind": "budget", "max": 1, "at": "+1d"}]}, "rules[r].at: is not a known"),
        ({"rules": [{"id": "r", "kind": "budget"}]}, "rules[r].max: is missing"),
        ({"rules": [{"id": "available", "kind": "skills"}]}, "built-in check"),
        ({"rules": [{"id": "r", "kind": "limit", "attribute": "kg", "max": 1}]}, 'no attribute "kg"'),
        ({"policies": [{"id": "p", "objectives": ["costs"]}]}, 'Did you mean "cost"?'),
    ],
)
def test_a_mistake_is_refused_by_name(fields, words):
    assert words in refusal(read, **{"needs": NEEDS} | fields)


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (b'{"title": "a", "title": "b"}', "appears twice"),
        (b"", "is empty"),
        (b"title = ", "not valid TOML"),
        (TOML.encode("utf-16"), "not UTF-8"),
        (b"a = " + b"[" * 100_000, "nested more than"),
        (b'{"a":' * 50 + b"1" + b"}" * 50, "nested more than"),
        (b"a." * 500_000 + b"a = 1", "nested more than"),
        (b" " * (MAX_BYTES + 1), "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_scenario_is_refused(raw, words):
    assert words in refusal(read_scenario, raw, "file.toml")


def test_a_rule_written_for_a_form_reads_back_the_same():
    for problem in (random_problem(Random(seed)) for seed in range(40)):
        for each in problem.rules:
            written = WrittenRule(**json.loads(json.dumps(write_rule(each, problem.scenario))))
            assert resolve_rule(written, problem.scenario) == each


def test_a_form_may_leave_fields_blank():
    written = {"id": "r", "kind": "no_overlap", "gap_minutes": "15", "max": "", "min": ""}
    assert read_rule(written, listed_problem(read(needs=NEEDS))).gap_minutes == 15


@pytest.mark.parametrize("name", bundled())
def test_bundled_scenarios_fit_the_published_schema(name):
    raw = bundled()[name].read_bytes()
    assert read_scenario(raw, f"{name}.toml", date(2027, 1, 1)).scenario.name == name
    jsonschema.validate(json.loads(json.dumps(tomllib.loads(raw.decode()), default=str)), json_schema())


def test_the_published_schema_is_current():
    published = json.loads((DOCS / "scenario.schema.json").read_text())
    assert published == json_schema(), "run: python -m coordinator.scenario_file > docs/scenario.schema.json"


def test_the_example_in_the_manual_solves_as_it_says():
    example = (DOCS / "scenarios.md").read_text().split("```toml\n")[1].split("```")[0]
    solution = planner.plan(listed_problem(read_scenario(example.encode(), "visits.toml")))
    assert (ids_of(solution), solution.total) == ({"power": "mon", "net": "afternoon"}, 195_000)
