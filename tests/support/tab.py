"""The owner's browser tab on the coordinator, used as a person would and as an agent in it would."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.stack import Workspace, eventually

MARKUP = "<img src=x onerror=alert(1)>'\"</b>"
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


class Tab:
    def __init__(self, page, stack):
        self.page, self.stack = page, stack

    def open(self, scenario):
        workspace = self.stack.open(scenario)
        self.page.goto(workspace.page)
        return workspace

    def arrived(self, other_than=None):
        """The workspace that the tab is going to."""
        self.page.wait_for_url(lambda url: re.search(r"/w/[\w-]+$", url) and url != other_than)
        return Workspace(self.stack, self.page.url.rsplit("/", 1)[1])

    def another(self):
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return Tab(page, self.stack)

    def press(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name, exact=True).click()
            expect(self.page.locator("[aria-busy]")).to_have_count(0)

    def lead(self, *names):
        """Presses the main button, having checked that it is the only one and says what is expected."""
        for name in names:
            expect(self.page.locator(".primary")).to_have_text([name])
            self.press(name)

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def unfold(self, panel):
        self.page.locator(f"#{panel}:not([open]) > summary").click()

    def sees(self, selector, *texts):
        for text in texts:
            expect(self.page.locator(selector)).to_contain_text(text)

    def lacks(self, selector):
        expect(self.page.locator(selector)).to_have_count(0)

    def in_phase(self, phase):
        expect(self.page.locator("#heading")).to_have_attribute("data-phase", phase)

    def relays_for(self, providers):
        expect(self.page.locator("html")).to_have_attribute("data-relay", " ".join(providers))

    def tools(self):
        self.page.wait_for_timeout(0)  # Lets Playwright take in the browser's news.
        return {tool["name"] for tool in self.page.webmcp.tools()}

    def call(self, tool, **arguments):
        eventually(lambda: tool in self.tools())
        return self.page.webmcp.call_tool(tool, arguments)

    def routes(self):
        """Of the providers' answers on the newest page of the timeline."""
        return self.page.locator("#happenings li", has_text="answered").locator(".route").all_text_contents()


@contextmanager
def signed_in(browser, stack):
    complaints = []

    def note(message):
        if message.type == "warning" and "Error" in message.text:
            complaints.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: complaints.append(error.error))
        context.on("console", note)
        page = context.new_page()
        page.goto(stack.link())
        yield Tab(page, stack)
    assert complaints == [], complaints
