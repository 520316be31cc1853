import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.tab import signed_in

QUIET = ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


def launch(playwright, *flags):
    on_path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with playwright.chromium.launch(executable_path=on_path, args=[*QUIET, *flags]) as launched:
        yield launched


@pytest.fixture(scope="session")
def browser(playwright):
    """Chromium with native WebMCP."""
    yield from launch(playwright, "--enable-features=WebMCP")


@pytest.fixture(scope="session")
def plain_browser(playwright):
    yield from launch(playwright, "--disable-features=WebMCP")


@pytest.fixture
def tab(browser, stack):
    with signed_in(browser, stack) as opened:
        yield opened


@pytest.fixture
def plain_tab(plain_browser, stack):
    with signed_in(plain_browser, stack) as opened:
        yield opened
