from playwright.sync_api import expect

from tests.support.courts import EXAMPLES, TOKEN, courts_on_a_wire


def test_a_connector_is_added_tested_and_disconnected_on_the_home_page(tab, stack):
    page = tab.page
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(stack.origin)
    with courts_on_a_wire() as (app, wire):
        text = (EXAMPLES / "courts.toml").read_text().replace("http://127.0.0.1:9100", wire.url)
        file = {"name": "courts.toml", "mimeType": "text/plain", "buffer": text.encode()}
        for secret, said in (
            ("wrong", "token_env: the service turned"),
            (TOKEN, "Connected Riverside Courts"),
        ):
            page.locator("#connector-file").set_input_files(file)
            page.get_by_label("The secret COURTS_TOKEN").fill(secret)
            page.get_by_role("button", name="Add the connector").click()
            expect(page.locator("#connector-said")).to_contain_text(said)
        page.get_by_role("button", name="Test Riverside Courts").click()
        expect(page.locator("#provider-test")).to_contain_text("passed Searches and pages")
        expect(page.locator("#provider-test pre")).to_contain_text("planpact check-provider courts")
        page.get_by_role("button", name="Close").click()
        page.locator("#provider-courts").get_by_role("button", name="Disconnect").click()
        expect(page.locator("#provider-courts")).to_have_count(0)
    assert app.bookings == []
