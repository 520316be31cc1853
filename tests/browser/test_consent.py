"""The page on which a person lets a remote agent in."""

from flask import Flask

from tests.support.axe import serious_faults
from tests.support.oauth import authorization_url, exchange, ping, query, register
from tests.support.providers import serving


def test_allowing_takes_the_browser_back_to_the_agent_with_a_code(plain_tab, stack):
    page = plain_tab.page
    with serving(lambda origin: Flask("agent")) as callback:
        client = register(stack, f"{callback}/back")
        page.goto(authorization_url(stack, client))
        plain_tab.sees("main", "work for owner", "127.0.0.1")
        assert serious_faults(page) == []
        with page.expect_request(f"{callback}/back?*") as returned:
            page.get_by_role("button", name="Allow").click()
        page.wait_for_url(f"{callback}/back?*")
    token = exchange(stack, client, query(returned.value.url)["code"])["access_token"]
    assert ping(stack, token).status == 200
