"""Accessibility faults, as axe finds them."""

from axe_playwright_python.sync_playwright import Axe


def serious_faults(page):
    faults = Axe().run(page).response["violations"]
    return [fault for fault in faults if fault["impact"] in ("serious", "critical")]
