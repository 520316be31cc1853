"""The person at the page, and an agent in it. Chromium has WebMCP, so the page carries provider calls."""

from collections.abc import Callable, Mapping
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.interfaces.steps import Step, Task, refusal_in
from tests.support.stack import Stack

_SITE_PATHS = {"process": "p", "practice": "r"}
_CARRIES_ALL = """() => document.documentElement.dataset.relay?.split(" ").filter(Boolean).length
    === document.querySelectorAll("iframe[data-provider]").length"""
# A button like the page's own, so that the page's own scripts post, follow the answer and draw it.
_PRESS = """([tool, args]) => new Promise((resolve) => {
    const button = document.body.appendChild(document.createElement("button"));
    button.dataset.action = `${location.pathname}/actions/${tool}`;
    button.dataset.args = JSON.stringify(args);
    new MutationObserver(() => button.ariaBusy || requestAnimationFrame(() => resolve(button.remove())))
        .observe(button, { attributeFilter: ["aria-busy"] });
    button.click();
})"""
# Longer than the page takes to answer a change with its next request.
_QUIET_MS = 100


def press(page: Page, step: Step) -> str | None:
    with page.expect_response(f"**/actions/{step.tool}") as answer:
        page.evaluate(_PRESS, [step.tool, step.arguments])
    return refusal_in(answer.value.json())


def reload(page: Page, step: Step) -> None:
    page.reload()


def show(query: str) -> Callable[[Page, Step], None]:
    """As a link within the page does it."""

    def follow(page: Page, step: Step) -> None:
        page.evaluate(
            """(query) => new Promise((resolve) => {
                document.addEventListener("planpact:rendered", () => requestAnimationFrame(resolve));
                history.replaceState(null, "", query);
                dispatchEvent(new Event("popstate"));
            })""",
            query,
        )

    return follow


def upload(
    fields: Mapping[str, Path | str], button: str = "", until: str = "#heading"
) -> Callable[[Page, Step], None]:
    def send(page: Page, step: Step) -> None:
        for field, value in fields.items():
            if isinstance(value, Path):
                page.set_input_files(field, value)
            else:
                page.eval_on_selector(field, "(input, value) => (input.value = value)", value)
        if button:
            page.dispatch_event(button, "click")
        page.wait_for_function("(selector) => document.querySelector(selector)", arg=until, polling=5)

    return send


def download(path: str) -> Callable[[Page, Step], None]:
    def fetch(page: Page, step: Step) -> None:
        read = (
            "(path) => fetch(location.pathname + path).then(async (got) => got.ok && (await got.blob()).size)"
        )
        assert page.evaluate(read, path)

    return fetch


class Person:
    def __init__(self, stack: Stack, page: Page) -> None:
        self._stack, self._page = stack, page
        self._busy: set[object] = set()
        page.on("request", lambda request: self._note(request.url, request))
        page.on("requestfinished", self._busy.discard)
        page.on("requestfailed", self._busy.discard)

    def _note(self, url: str, request: object) -> None:
        if url.partition("?")[0].endswith(("/view", "/tools")):
            self._busy.add(request)

    def prepare(self, step: Step) -> Task | None:
        if not (act := step.on_page):
            return None
        self._go_to(step)
        return lambda: code if isinstance(code := act(self._page, step), str) else None

    def _go_to(self, step: Step) -> None:
        """And waits for the page to have caught up, as it would have while a person or a model thought."""
        page, origin = self._page, self._stack.origin
        path = f"/{_SITE_PATHS.get(step.site or '', 'w')}/{step.workspace}" if step.workspace else "/"
        if not (step.workspace and page.url.partition("?")[0].endswith(path)):
            self._busy.clear()
            page.goto(f"{origin}/visit/{step.site}?next={path}" if step.site else origin + path)
            page.wait_for_url(f"**{path}")
        if step.workspace and not step.site:
            page.wait_for_function(_CARRIES_ALL)
        page.wait_for_timeout(_QUIET_MS)
        for _ in range(300):
            if not self._busy:
                break
            page.wait_for_timeout(_QUIET_MS)
        page.evaluate("() => new Promise(requestAnimationFrame)")


class WebMcp(Person):
    def prepare(self, step: Step) -> Task | None:
        if not step.tool or step.by_person:
            return None
        self._go_to(step)
        for _ in range(300):
            if any(tool["name"] == step.tool for tool in self._page.webmcp.tools()):
                break
            self._page.wait_for_timeout(_QUIET_MS)
        return lambda: self._call(step)

    def _call(self, step: Step) -> str | None:
        refusal = refusal_in(self._page.webmcp.call_tool(step.tool, step.arguments))
        if step.tool == "open_workspace" and not refusal:  # Its tools come with its page.
            self._page.wait_for_url("**/w/*")
        return refusal
