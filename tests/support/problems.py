"""Small planning problems, written as a scenario file would write them."""

import json
from dataclasses import replace
from datetime import date

from coordinator.scenario_file import listed_problem, read_scenario

TODAY = date(2027, 3, 1)


def read(**fields):
    document = {"title": "Test", "currency": "INR", "timezone": "Asia/Kolkata", **fields}
    return read_scenario(json.dumps(document).encode(), "test.json", TODAY)


def problem_with(needs, *rules, locks=None, stock=None, **fields):
    """`needs` maps each id to its offers; an id that ends in ? is optional. A rule's id is its kind."""
    written = [
        {"id": name.rstrip("?"), "label": name.rstrip("?").title(), "optional": "?" in name, "offers": offers}
        for name, offers in needs.items()
    ]
    file = read(needs=written, rules=[{"id": rule["kind"], **rule} for rule in rules], **fields)
    return replace(listed_problem(file), locks=locks or {}, stock=stock or {})


def slot(name, price, start=None, end=None, day=0, **terms):
    times = {"start": f"+{day}d {start}", "end": f"+{day}d {end}"} if start else {}
    return {"id": name, "price": price, **times, **terms}


def choose(problem, **ids):
    return {need: next(o for o in problem.offers[need] if o.id == name) for need, name in ids.items()}


def ids_of(solution):
    return {need: offer.id for need, offer in solution.choices.items()}
