"""docs/team-day.md, with its own files, on real processes. Each service's records are the judge."""

import os
import pty
import tomllib
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
import tomli_w

from tests.pretix.box_office import BoxOffice
from tests.pretix.server import TOKEN
from tests.support import courts
from tests.support.caldav import PASSWORD, Room, caldav_server
from tests.support.stack import Workspace, eventually, planpact_up

pytestmark = [pytest.mark.pretix, pytest.mark.timeout(400)]

BERLIN = ZoneInfo("Europe/Berlin")


def run(stack, *arguments):
    """At a terminal, answering yes."""
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as typing, os.fdopen(terminal) as screen:
        typing.write(b"y\n")
        done = stack.cli(*arguments, input=None, stdin=screen)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def connect(stack, example, **changes):
    path = stack.data.parent / "connector.toml"
    path.write_text(tomli_w.dumps(tomllib.loads((courts.EXAMPLES / example).read_text()) | changes))
    run(stack, "connect", path)


def carry_out(plan, maker):
    name = plan.ok(maker)["proposal_id"]
    shown = run(plan.stack, "approve", plan.id, plan.ok("request_approval", proposal_id=name)["fingerprint"])
    plan.ok("commit_proposal", proposal_id=name)
    return shown


def statuses(plan):
    return {row["need"]: row["status"] for row in plan.rows("needs")}


def test_a_team_day_across_four_services_loses_its_room_and_is_repaired(pretix, tmp_path):
    day = datetime.now(BERLIN).date() + timedelta(days=7)
    evening = {"date_from": f"{datetime.combine(day, time(20), BERLIN).isoformat()}"}
    evening["date_to"] = evening["date_from"].replace("T20", "T22")
    office = BoxOffice(pretix, currency="EUR", timezone="Europe/Berlin", **evening)
    office.quota(10, [office.product(price="25.00")])
    with caldav_server("radicale", tmp_path) as radicale, courts.courts_on_a_wire() as (centre, wire):
        room = Room(*radicale)
        for slot in centre.slots.values():  # So that the cheapest plan is one plan.
            slot["price"] = "40.00" if slot["start"].endswith("14:00") else slot["price"]
        with planpact_up(tmp_path / "data") as stack:
            stack.env |= {"COURTS_TOKEN": courts.TOKEN, "ROOM_PASSWORD": PASSWORD, "PRETIX_TOKEN": TOKEN}
            connect(stack, "courts.toml", url=wire.url)
            connect(stack, "team-day/room.toml", url=room.url + room.path)
            connect(stack, "pretix.toml", url=pretix, event=office.slug)
            run(stack, "connect", courts.EXAMPLES / "team-day/caterers.csv")
            plan = Workspace(stack, run(stack, "new", courts.EXAMPLES / "team-day/plan.toml").split()[0])

            assert "you book it yourself" in " ".join(carry_out(plan, "create_proposal").split())
            booked = dict.fromkeys(["workshop", "lunch", "padel", "concert"], "booked")
            eventually(lambda: statuses(plan) == booked | {"lunch": "awaited"})
            assert "to book “Rosa: Soup and bread” by hand" in plan.call("get_workspace")["summary"]
            run(stack, "record", plan.id, "lunch", "booked", "--code", "R-17")
            assert (plan.settled(), statuses(plan)) == ("committed", booked)

            [(name, calendar)] = room.standing().items()
            [lost] = calendar.events
            lost["STATUS"] = "CANCELLED"
            room.put(name, calendar.to_ical())
            room.add(f"DTSTART:{lost.start:%Y%m%dT%H%M%SZ} DTEND:{lost.end:%Y%m%dT%H%M%SZ}")
            eventually(lambda: statuses(plan)["workshop"] == "withdrawn", 90)
            carry_out(plan, "propose_repair")
            assert (plan.settled(), statuses(plan)) == ("committed", booked)

            (tmp_path / "receipt.json").write_text(stack.cli("receipt", plan.id, "--json").stdout)
        said = " ".join(run(stack, "verify", tmp_path / "receipt.json").split())
        assert "4 bookings, €182.50 in all" in said
        assert "1 setback, 1 recovered" in said
        [repaired] = room.standing().values()
        assert repaired.events[0].start != lost.start
    assert (len(centre.bookings), courts.standing(centre)) == (1, 1)
    [order] = office.orders()
    assert (order["status"], len(order["positions"])) == ("p", 4)
