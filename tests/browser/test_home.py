import json
from datetime import UTC, datetime, timedelta

import pytest
from flask import Flask
from playwright.sync_api import expect

from providers.kit import Backend, Offer, SiteConfig, Stock, add_provider
from tests.support.providers import serving
from tests.support.tab import MARKUP

pytestmark = pytest.mark.slow


def upload(tab, name, content):
    tab.page.locator("#upload").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    )


@pytest.fixture
def cheeky_provider(stack, tmp_path):
    """A real provider whose every text is markup."""
    words = {"title": MARKUP, "detail": MARKUP}
    start = datetime.now(UTC) + timedelta(days=1)
    when = {"start": start, "end": start + timedelta(hours=1)}
    offer = Offer(provider="cheeky", id="one", price=100, currency="INR", **words, **when)
    backend = Backend(lambda: [Stock(offer, units=1)], lambda *_: None, lambda *_: None, lambda _: "none")

    def app(origin):
        site = Flask(__name__)
        coordinator = {"coordinator_origin": stack.origin, "coordinator_address": stack.origin}
        add_provider(site, SiteConfig("cheeky", origin=origin, data=tmp_path, **coordinator), MARKUP, backend)
        return site

    with serving(app) as url:
        yield url
    stack.terminal.try_act("disconnect_provider", {"provider": "cheeky"})


def test_a_real_provider_is_connected_needs_more_than_a_click_and_its_markup_stays_text(
    plain_tab, cheeky_provider
):
    tab, page = plain_tab, plain_tab.page
    page.get_by_label("Connect your own").fill(cheeky_provider)
    tab.press("Connect")
    tab.sees("#provider-cheeky", MARKUP)

    needs = [{"id": "thing", "label": MARKUP, "provider": "cheeky"}]
    rules = [{"id": "cap", "kind": "budget", "max": 100_000, "needs": ["thing"]}]
    about = {"title": MARKUP, "description": MARKUP, "currency": "INR", "timezone": "UTC"}
    upload(tab, "own.json", json.dumps({**about, "needs": needs, "rules": rules}))
    workspace = tab.arrived()
    tab.lead("Find the best plan", "Review for approval")
    tab.follow(f"Offers for {MARKUP}")
    for part in ("h1", ".banner.real", "[data-step]", "#check-cap", "#offers", "#happenings"):
        tab.sees(part, MARKUP)
    tab.lacks("img")
    tab.sees("#sites", MARKUP, cheeky_provider)
    expect(page.locator("iframe[data-provider=cheeky]")).to_have_attribute("hidden", "")
    tab.sees(
        "#terminal", f"planpact approve {workspace.id} {workspace.ok('request_approval')['fingerprint']}"
    )
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    tab.press("Reject", "Discard")

    tab.follow("Planpact")
    tab.sees(f"#{workspace.id}", MARKUP)
    tab.lacks("img")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator(f"#{workspace.id}").get_by_role("button", name="Delete").click()
    tab.lacks(f"#{workspace.id}")
    page.locator("#provider-cheeky").get_by_role("button", name="Disconnect").click()
    tab.lacks("#provider-cheeky")


def test_a_faulty_file_is_refused_by_field(plain_tab):
    upload(
        plain_tab,
        "bad.toml",
        'title = "x"\ncurrency = "Rupees"\ntimezone = "UTC"\n[[needs]]\nid = "a"\nprovider = "mail"',
    )
    plain_tab.sees("#upload-problem", "currency", "Rupees", "three-letter code")


def test_the_pages_are_the_owners_alone(plain_tab, move):
    plain_tab.page.context.clear_cookies()
    for path in ("/", "/new", "/wares?provider=mail", f"/w/{move.id}", f"/w/{move.id}/view"):
        assert plain_tab.page.request.get(move.stack.origin + path).status == 401


def test_every_dead_end_is_a_page_and_the_desk_signs_the_owner_in(plain_tab, stack):
    tab, page = plain_tab, plain_tab.page
    page.goto(f"{stack.layout.site('people').origin}/desk")
    expect(page.get_by_text("Maya Chen").first).to_be_visible()
    page.goto(f"{stack.origin}/w/w-none")
    tab.sees("h1", "There is no workspace")
    tab.follow("Go to the home page")
    tab.sees("main", "Your workspaces")
    with page.context.browser.new_page() as stranger:
        stranger.goto(stack.origin)
        expect(stranger.locator("main")).to_contain_text(f"planpact link --data {stack.data}")


def test_a_workspace_is_renamed_and_searched_for(plain_tab, move):
    tab, page = plain_tab, plain_tab.page
    page.reload()
    row = page.locator(f"#{move.id}")
    row.get_by_text("Rename").click()
    row.get_by_label("New title").fill("Grandmother’s house")
    row.get_by_label("New title").press("Enter")
    tab.sees(f"#{move.id} a b", "Grandmother’s house")
    page.get_by_label("Search by title").fill("grandmother")
    page.keyboard.press("Enter")
    page.wait_for_url("**/?search=grandmother*")
    expect(page.locator("#workspaces li")).to_have_count(1)
