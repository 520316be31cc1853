"""The demo's open request: what a person says, and the calls that an agent might make of it."""

from typing import NamedTuple

from shared.models import Json

NAME = "request"
PROVIDERS = ["flights", "hotels", "restaurants"]


class Call(NamedTuple):
    say: str
    tool: str
    arguments: Json


class Turn(NamedTuple):
    """Each ends in a proposal, an approval and a commit."""

    sentence: str
    calls: list[Call]


def _need(name: str, label: str, provider: str, item: str, days: tuple[int, int], quantity: int) -> Json:
    query = {"item": item, "earliest": f"+{days[0]}d", "latest": f"+{days[1]}d", "quantity": quantity}
    return {"id": name, "label": label, "provider": provider, "query": query}


def _seats(people: int) -> list[Json]:
    return [
        _need("out", "Flight out", "flights", "delhi-goa", (60, 60), people),
        _need("dinner", "Dinner", "restaurants", "goa", (61, 61), people),
        _need("home", "Flight home", "flights", "goa-delhi", (63, 63), people),
    ]


_PLAN = {
    "title": "Three nights in Goa",
    "details": {"name": "Asha Rao"},
    "needs": [*_seats(2), _need("room", "Room", "hotels", "goa-double", (60, 63), 1)],
    "rules": [
        {"id": "budget", "kind": "budget", "max": "80,000"},
        {"id": "lie-in", "kind": "daily_window", "not_before": "08:00", "needs": ["out", "home"]},
        {"id": "evening", "kind": "match", "tag": "meal", "any_of": ["Dinner"], "needs": ["dinner"]},
        {"id": "seafood", "kind": "match", "tag": "cuisine", "any_of": ["Seafood"], "needs": ["dinner"]},
    ],
}
_SINGLE = _need("single", "Second room", "hotels", "goa-single", (60, 63), 1)
_ONE_HOTEL = {"id": "one-hotel", "kind": "same", "tag": "hotel", "needs": ["room", "single"]}

TURNS = [
    Turn(
        "Two of us, Delhi to Goa for three nights, 60 days from now. No flights before 8, one seafood "
        "dinner, and under ₹80,000. Book it for Asha Rao.",
        [
            Call("The agent asks what is on sale.", "list_providers", {"provider": PROVIDERS}),
            Call("It writes the request down as needs and rules.", "open_workspace", {"plan": _PLAN}),
        ],
    ),
    Turn(
        "Make it three of us.",
        [
            *(
                Call("The agent changes the needs.", "set_need", {"need": need})
                for need in (*(each | {"split": True} for each in _seats(3)), _SINGLE)
            ),
            Call("It keeps the three of you in one hotel.", "add_rule", {"rule": _ONE_HOTEL}),
        ],
    ),
]
