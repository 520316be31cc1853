import tomllib
from datetime import UTC, datetime, timedelta

import pytest
from flask import Flask
from playwright.sync_api import expect

from providers.kit import Backend, Offer, SiteConfig, Stock, add_provider
from shared.protocol.messages import DetailsSchema
from tests.support.providers import serving

DAY, LATER = (str((datetime.now(UTC) + timedelta(days=days)).date()) for days in (30, 33))


def fill(tab, values):
    for label, value in values.items():
        tab.page.get_by_label(label, exact=True).fill(value)


def name_need(tab, label, provider, item=None):
    tab.page.get_by_label("What do you need?").fill(label)
    tab.page.get_by_label("Who provides it?").select_option(label=provider)
    if item:
        tab.page.get_by_role("combobox", name="Which").select_option(item)


def saved(tab):
    tab.unfold("request")
    with tab.page.expect_download() as download:
        tab.follow("Save as a scenario file")
    return tomllib.loads(download.value.path().read_text())


def test_a_plan_is_started_booked_and_changed_by_hand(plain_tab):
    tab, page = plain_tab, plain_tab.page
    tab.follow("Start your own plan")
    name_need(tab, "Flight", "Flights", "delhi-goa")
    fill(tab, {"From": LATER, "Until": DAY})
    tab.press("Start the plan")
    expect(page.get_by_label("Until", exact=True)).to_have_attribute("aria-invalid", "true")
    fill(tab, {"From": DAY})
    tab.press("Start the plan")
    trip = tab.arrived()

    tab.follow("Add a need")
    name_need(tab, "Room", "Hotels", "goa-double")
    fill(tab, {"From": DAY, "Until": LATER})
    trip.approve(trip.ok("create_proposal")["proposal_id"])
    tab.sees("#headline", "You approved")
    trip.ok("commit_proposal", proposal_id="A")
    tab.sees("#need-flight", "Confirmation")
    tab.press("Add it")
    tab.lacks("#need-editor")
    assert trip.carry_out() == "committed"
    assert [len(trip.ledger(name, "confirmed")) for name in ("flights", "hotels")] == [1, 1]

    tab.follow("Edit Room")
    tab.sees(".wares", "a room")
    page.go_back()
    tab.lacks("#need-editor")
    tab.follow("Edit Room")
    page.get_by_role("spinbutton", name="How many").fill("2")
    page.get_by_label("May be split across offers").check()
    tab.press("Save the need")
    tab.follow("Add a need")
    name_need(tab, "Room", "Nobody: it is already arranged")
    fill(tab, {"Starts": DAY, "Starts, time of day": "18:00", "Ends": DAY, "Ends, time of day": "20:00"})
    tab.press("Add it")
    _, room, arranged = saved(tab)["needs"]
    assert (room["split"], room["query"]["item"], room["query"]["quantity"]) == (True, "goa-double", 2)
    assert (arranged["id"], arranged["arranged"]["start"]) == ("room-2", f"{DAY}T18:00")

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Start again").click()
    tab.arrived(other_than=trip.page)
    tab.sees("#request", "Flight, Room, Room")


def test_removing_a_need_names_its_rules_and_leaves_them_as_written(plain_tab):
    tab, asked = plain_tab, []
    move = tab.open("move")
    move.act("set_rule", rule={"id": "post", "kind": "order", "first": "mail", "then": "internet"})
    tab.page.goto(f"{move.page}?edit=mail")
    tab.page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    tab.press("Remove this need")
    tab.lacks("#need-mail")
    assert "ends before Internet starts" in asked[0]
    tab.sees("#check-post", "(removed) ends before Internet starts")


@pytest.fixture
def tailor(stack, tmp_path):
    start = datetime.now(UTC) + timedelta(days=1)
    when = {"start": start, "end": start + timedelta(hours=1)}
    offer = Offer(provider="tailor", id="one", title="Fitting", price=100, currency="INR", **when)
    details = DetailsSchema.of("name", optional=("inside.leg",))
    backend = Backend(
        lambda: [Stock(offer, units=1)],
        lambda ref, terms, details: None,
        lambda *_: None,
        lambda _: "none",
        details=details,
    )

    def app(origin):
        site = Flask(__name__)
        coordinator = {"coordinator_origin": stack.origin, "coordinator_address": stack.origin}
        config = SiteConfig("tailor", origin=origin, data=tmp_path, **coordinator)
        add_provider(site, config, "The tailor", backend)
        return site

    with serving(app) as url:
        stack.terminal.act("connect_provider", {"url": url})
        yield
    stack.terminal.try_act("disconnect_provider", {"provider": "tailor"})


def test_missing_details_are_asked_for_before_the_review(plain_tab, tailor):
    tab, page = plain_tab, plain_tab.page
    tab.follow("Start your own plan")
    name_need(tab, "Suit", "The tailor")
    page.get_by_label("Its time zone", exact=True).fill("UTC")
    tab.press("Start the plan")
    tab.arrived()
    page.locator(".primary").click()
    tab.sees("#lead", "The tailor needs name to book Suit.")
    tab.follow("Fill in the details")
    form = page.locator("#details-form")
    form.get_by_label("Name").fill("Asha Rao")
    form.get_by_label("Inside.leg").fill("76 cm")
    tab.press("Save details")
    tab.lead("Review for approval")
    tab.sees("#details-sent", "The tailor is told", "Asha Rao", "76 cm")
    form.get_by_label("Inside.leg").fill("")
    tab.press("Save details")
    tab.sees("#ended", "changed by hand")
    tab.press("Discard")
    assert saved(tab)["details"] == {"name": "Asha Rao"}
