"""Another server at the coordinator's host name learns nothing from the owner's browser."""

from flask import Flask, request
from playwright.sync_api import expect

from tests.support.providers import serving


def neighbour(seen, page=""):
    app = Flask(__name__)

    @app.get("/", defaults={"path": ""})
    @app.get("/<path:path>")
    def anything(path):
        seen.extend(request.headers.values())
        return page

    return serving(lambda _: app)


def test_a_server_on_another_port_is_sent_no_credential(plain_tab, stack, move):
    secret, seen = plain_tab.page.evaluate("localStorage.session"), []
    plain_tab.page.goto(f"{stack.origin}/visit/process")
    plain_tab.page.goto(move.page)
    with neighbour(seen) as origin:
        for address in (origin, origin.replace("127.0.0.1", "localhost")):
            plain_tab.page.goto(f"{address}/w/{move.id}")
    assert seen and secret
    assert secret not in str(seen)
    assert plain_tab.page.context.cookies() == []


def test_another_site_can_link_to_a_page_but_not_post_to_one(plain_tab, stack, move):
    page = plain_tab.page
    html = (
        f'<a href="{move.page}">Look</a><form method="post" action="{move.page}/again"><button>Act</button>'
    )
    with neighbour([], html) as origin:
        page.goto(origin.replace("127.0.0.1", "localhost"))
        with page.expect_response(f"{move.page}/again") as answer:
            page.get_by_role("button").click()
        assert answer.value.status == 403
        page.goto(origin)
        page.get_by_role("link").click()
        expect(page.locator("#view")).to_be_visible()


def test_a_forced_reload_stays_signed_in(plain_tab, move):
    page = plain_tab.page
    page.goto(move.page)
    with page.expect_response(lambda response: response.status == 401):
        page.context.new_cdp_session(page).send("Page.reload", {"ignoreCache": True})
    expect(page.locator("#view")).to_be_visible()


def test_a_browser_without_service_workers_signs_in_with_a_cookie(plain_browser, stack, move):
    with plain_browser.new_context(service_workers="block") as context:
        page = context.new_page()
        page.goto(stack.link())
        assert page.goto(move.page).status == 200
