import json

import pytest
from flask import Flask
from playwright.sync_api import expect

from providers.kit import add_provider
from providers.simulated.slots import create_app
from tests.support.providers import Business, serving
from tests.support.signer import control_header, site_config

REF = "a-ref-that-no-page-shows"
CALL_THROUGH_FRAME = """async (origin) => {
  for (;;) {
    const tools = await document.modelContext.getTools({ fromOrigins: [origin] });
    const search = tools.find((tool) => tool.name === "search_offers");
    if (search) return document.modelContext.executeTool(search, {});
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}"""


def simulation(folder, origin, **more):
    app = create_app(site_config(folder, "internet", origin, **more))
    seed = {"today": "2027-03-01"}
    app.test_client().post("/s/a/control/seed", json=seed, headers=control_header("internet"))
    return app


def own_site(folder, origin, **more):
    app = Flask("own")
    app.add_url_rule("/s/a/", "home", lambda: '<script type="module" src="/planpact/tools.js"></script>')
    add_provider(app, site_config(folder, "shop", origin, **more), "Shop", Business().backend())
    return app


def test_a_visitor_takes_a_slot_and_sees_a_hold_arrive(plain_browser, tmp_path):
    with serving(lambda origin: simulation(tmp_path, origin)) as url, plain_browser.new_page() as page:
        page.goto(f"{url}/s/a/")
        page.get_by_role("button", name="Take as another customer : Midday").click()
        expect(page.locator("#offer-fibre-midday")).to_contain_text("Taken by another customer")
        page.request.post(f"{url}/s/a/tools/hold_offer", data={"ref": REF, "offer": "fibre-evening"})
        expect(page.locator(".reservations")).to_contain_text("Evening installation")
        assert REF not in page.content()


@pytest.mark.parametrize("site", [simulation, own_site])
def test_the_coordinators_page_runs_the_tools_of_a_hidden_frame(browser, tmp_path, site):
    outer = Flask("coordinator")
    with (
        serving(lambda origin: outer) as coordinator,
        serving(lambda origin: site(tmp_path, origin, coordinator_origin=coordinator)) as url,
        browser.new_page() as page,
    ):
        frame = f'<iframe hidden allow="tools" src="{url}/s/a/?framed=1"></iframe>'
        outer.add_url_rule("/", "home", lambda: frame)
        page.goto(coordinator)
        assert json.loads(page.evaluate(CALL_THROUGH_FRAME, url))["data"]["offers"]
