"""A coordinator in the test's own process, so that a test can take a fix out of it, and its pages."""

import json
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import urllib3
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from coordinator.app.wiring import build
from coordinator.domain import reactions
from coordinator.settings import open_journal
from coordinator.ui.server_file import ServerFile
from coordinator.ui.web.app import create_app
from tests.support.providers import serving
from tests.support.stack import Stack


@contextmanager
def coordinator_beside(stack, data, monkeypatch):
    """Has the key of `stack`'s coordinator, so the same providers serve it."""
    # A refused cancel is settled only once its mandate has expired.
    monkeypatch.setitem(reactions.MANDATE_LIFETIME, "cancel", timedelta(seconds=1.5))
    settings = stack.layout.settings()
    key = open_journal(settings).secrets()["signing_key"]
    settings = replace(settings, data=data)
    open_journal(settings).secret("signing_key", lambda: key)
    stops = []

    def make(origin):
        coordinator = build(replace(settings, origin=origin))
        app = create_app(coordinator)
        accounts = coordinator.services.accounts
        ServerFile(origin, accounts.agent_token, accounts.owner_token).write(data)
        stops.append(coordinator.start_background())
        return app

    with serving(make) as origin:
        site = Stack(data, stack.layout.port)
        site.origin, site.providers_data = origin, stack.data
        try:
            yield site
        finally:
            stops[0].set()


class FetchedPages:
    """Reads pages over HTTP, and sends what a button would."""

    def __init__(self, site):
        self._site = site

    def read(self, path):
        response = urllib3.request(
            "GET", self._site.origin + path, headers={"Cookie": self._site.cookie()}, timeout=60
        )
        assert response.status == 200, f"{path} answered {response.status}"
        return BeautifulSoup(response.data, "html.parser")

    def press(self, button):
        return self._site.click(button["data-action"], **json.loads(button.get("data-args", "{}")))


class BrowserPages(FetchedPages):
    """The workspace stays open in one tab, which has to follow every change by itself."""

    def __init__(self, site, tab):
        super().__init__(site)
        self._page, self._open = tab.page, None
        self._page.on("dialog", lambda dialog: dialog.accept())

    def read(self, path):
        if path.count("/") != 2:
            return super().read(path)
        if self._open != path:
            self._page.goto(self._site.origin + path)
            self._open = path
        version = self._site.agent.get(path.rpartition("/")[2], "/live")["version"]
        self._page.wait_for_function(
            "v => +document.querySelector('#happenings li').id.match(/\\d+/)[0] >= v", arg=version
        )
        return BeautifulSoup(self._page.content(), "html.parser")

    def press(self, button):
        action, arguments = button["data-action"], button.get("data-args")
        alike = self._page.locator(f'button[data-action="{action}"]')
        target = next(each for each in alike.all() if each.get_attribute("data-args") == arguments)
        target.evaluate("e => { for (; e; e = e.parentElement) if (e.matches('details')) e.open = true; }")
        with self._page.expect_response(lambda response: response.url.endswith(action)) as answered:
            target.click()
        expect(self._page.locator("[aria-busy]")).to_have_count(0)
        return answered.value.json()
