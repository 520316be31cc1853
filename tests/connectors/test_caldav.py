"""The CalDAV connector against real servers, whose own events are the judge."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from shared.refusal import Refusal
from tests.support.caldav import PASSWORD, Room, caldav_server
from tests.support.connectors import FAULTS, books_exactly_once
from tests.support.stack import eventually
from tests.support.wire import wire_to

pytestmark = pytest.mark.caldav

BERLIN = ZoneInfo("Europe/Berlin")
DAY = datetime.now(UTC).date() + timedelta(days=10)
CLAIM, CONFIRM, CANCEL = (f"(?s)^PUT.*STATUS:{each}" for each in ("TENTATIVE", "CONFIRMED", "CANCELLED"))


def at(hour, days=0):
    return f"{DAY + timedelta(days):%Y%m%d}T{hour:02}0000"


def zoned(hour, days=0):
    return f"DTSTART;TZID=Europe/Berlin:{at(hour, days)} DTEND;TZID=Europe/Berlin:{at(hour + 1, days)}"


@pytest.fixture(scope="module", params=["radicale", "xandikos"])
def server(request, tmp_path_factory):
    with caldav_server(request.param, tmp_path_factory.mktemp(request.param)) as served:
        yield served


@pytest.fixture
def room(server):
    return Room(*server)


@pytest.fixture
def wire(room):
    with wire_to(room.url) as made:
        yield made


def connect(town, room, wire, password=PASSWORD, **changes):
    table = {"kind": "caldav", "name": "room", "url": wire.url + room.path, "username": "ann"}
    table |= {"password_env": "PASSWORD", "timezone": "Europe/Berlin", "hours": "09:00-18:00"}
    return town.connect(table | {"currency": "EUR", "lag_seconds": 0.3} | changes, PASSWORD=password)


def opened(town, room, wire, days=0, **need):
    connect(town, room, wire)
    town.need("room", query={"earliest": str(DAY), "latest": str(DAY + timedelta(days))}, **need)


def free(town):
    return [each.terms.start.astimezone(BERLIN).hour for each in town.state.listings["room"]]


def test_it_passes_check_provider(town, room, wire):
    assert connect(town, room, wire, days_ahead=2).data["guarantee"] == "unheld"
    town.check_provider("room")
    assert room.ours() and not room.standing()


@pytest.mark.parametrize(("fault", "write"), [*((each, CONFIRM) for each in FAULTS), (FAULTS[3], CLAIM)])
def test_it_books_exactly_once(town, room, wire, fault, write):
    opened(town, room, wire)
    books_exactly_once(town, wire, fault, book=write, cancel=CANCEL, standing=lambda: len(room.standing()))
    assert len(room.ours()) == 1


@pytest.mark.parametrize("write", [CLAIM, CONFIRM])
def test_a_write_that_arrives_after_the_undo_brings_nothing_back(town, room, wire, write):
    opened(town, room, wire)
    wire.delay(write)
    assert town.run() == "committed"
    town.run("propose_undo")
    assert wire.delayed.pop()().status == 412
    assert not room.standing()


def test_a_rival_who_writes_in_the_same_moment_is_seen(town, room, wire):
    opened(town, room, wire)
    name = town.ok("create_proposal")["proposal_id"]
    hour = town.state.proposals[name].choices["room"].start.astimezone(BERLIN).hour
    wire.on_next(CLAIM, lambda deliver: room.add(zoned(hour)) or deliver())
    town.ok("discard_proposal", proposal_id=name)
    assert (town.run(), room.standing()) == ("partial", {})
    assert "has been taken" in town.summary
    assert town.run("propose_repair") == "committed"
    [booked] = room.standing().values()
    assert booked.events[0].start.astimezone(BERLIN).hour != hour


def test_real_events_take_their_slots_and_a_days_search_is_one_call(town, room, wire):
    room.add(f"{zoned(9, -70)} RRULE:FREQ=WEEKLY")
    room.add(f"{zoned(10, -7)} RRULE:FREQ=DAILY EXDATE;TZID=Europe/Berlin:{at(10)}")
    moved = f"RECURRENCE-ID;TZID=Europe/Berlin:{at(8, -7)} {zoned(11)}"
    room.add(f"{zoned(8, -14)} RRULE:FREQ=WEEKLY;COUNT=2", moved)
    room.add(f"DTSTART:{at(12)} DURATION:PT90M")
    room.add(f"{zoned(14)} TRANSP:TRANSPARENT")
    room.add(f"{zoned(15)} STATUS:CANCELLED")
    room.add(f"{zoned(16)} STATUS:TENTATIVE")
    room.add(f"DTSTART;VALUE=DATE:{DAY + timedelta(1):%Y%m%d}")
    connect(town, room, wire)
    wire.seen.clear()
    town.need("room", query={"earliest": str(DAY), "latest": str(DAY + timedelta(1))})
    assert (free(town), len(wire.seen)) == ([10, 14, 15, 17], 1)


def test_a_name_stays_text_and_a_move_or_deletion_is_noticed(town, room, wire):
    name = "Ann; Bo\\n, <é> END:VEVENT"
    opened(town, room, wire, details={"name": name})
    town.run()
    [(file, calendar)] = room.standing().items()
    [event] = calendar.events
    assert event["SUMMARY"] == name
    assert not any(ref in calendar.to_ical().decode() + file for ref in town.state.reservations)

    def becomes(status):
        town.wait(hours=7)
        town.watcher.tick()
        return town.statuses()["room"] == status

    event.start, event.end = event.start + timedelta(hours=2), event.end + timedelta(hours=2)
    room.put(file, calendar.to_ical())
    eventually(lambda: becomes("changed"))
    room.request("DELETE", file)
    eventually(lambda: becomes("withdrawn"))
    town.receipt()


def test_it_feeds_a_busy_rule_by_name_but_never_by_address(town, room, wire):
    room.add(f"{zoned(9, -70)} RRULE:FREQ=WEEKLY")
    connect(town, room, wire)
    nine = datetime.strptime(at(9), "%Y%m%dT%H%M%S").replace(tzinfo=BERLIN)
    times = [nine, nine + timedelta(hours=1)]
    town.shop("van", *({"start": t, "end": t + timedelta(hours=1), "price": 1000 + t.hour} for t in times))
    town.open("van", rules=[{"id": "diary", "kind": "busy", "calendar": "room"}])
    name = town.ok("create_proposal")["proposal_id"]
    assert town.state.proposals[name].choices["van"].id == "van-2"
    room.add(zoned(10))
    assert town.ok("add_rule", rule={"id": "again", "kind": "busy", "calendar": "room"})
    assert "overlaps the busy time" in town.summary
    wire.seen.clear()
    for wrong in (wire.url + room.path, "van"):
        assert not town.call("add_rule", rule={"id": "x", "kind": "busy", "calendar": wrong})["ok"]
    assert not wire.seen
    assert "Private" not in str(town.export())


def test_a_wrong_file_fails_at_connect_naming_the_key(town, room, wire, server):
    wrong = [
        ({"url": wire.url + server[1]}, "url: this is not one calendar"),
        ({"url": wire.url + room.path[:-1] + "x"}, "url: "),
        ({"hours": "nine to five"}, "hours: "),
        ({"slot_minutes": 600}, "slot_minutes: "),
        ({"price": "$5"}, "price: "),
        *([({"password": "wrong"}, "password_env: ")] if server[1] == "/ann" else []),
    ]
    for change, named in wrong:
        with pytest.raises(Refusal, match=named):
            connect(town, room, wire, **change)
    assert not town.host.names()
