import pytest
from axe_playwright_python.sync_playwright import Axe

AXE = Axe()
# Light and dark differ in colour alone.
RUNS = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


def audit(tab):
    page = tab.page
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.axe_script)
    for scheme, options in RUNS.items():
        page.emulate_media(color_scheme=scheme)
        options = {**options, "iframes": False, "resultTypes": ["violations"]}
        found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [
            (each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]
        ] == []
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.set_viewport_size({"width": 1280, "height": 900})


def test_home_and_a_new_plan_have_no_serious_fault(plain_tab, move):
    plain_tab.page.reload()
    audit(plain_tab)
    plain_tab.follow("Start your own plan")
    plain_tab.page.get_by_label("Who provides it?").select_option(label="Flights")
    plain_tab.sees(".wares", "Delhi Goa")
    audit(plain_tab)


@pytest.mark.slow
def test_no_phase_of_a_workspace_has_a_serious_fault(plain_tab):
    tab = plain_tab
    trip = tab.open("trip")

    def audit_in(phase):
        tab.in_phase(phase)
        audit(tab)

    audit_in("current")
    tab.press("Find a plan that works")
    tab.follow("Offers for Flight")
    tab.sees("#offers", "Morning flex")
    tab.follow("Edit: Spend at most ₹130,000")
    tab.sees(".editor", "Budget")
    audit_in("draft")
    tab.press("Review for approval")
    audit_in("awaiting_approval")
    tab.press("Approve")
    audit_in("approved")
    tab.press("Arm slot-lost at Sarus Air", "Book now")
    audit_in("partial")
    tab.press("Find a repair", "Simulate")
    audit_in("simulated")
    tab.press("Review for approval", "Approve")
    trip.fault("flights", "down")
    tab.page.get_by_role("button", name="Book now").click()
    audit_in("committing")
    trip.fault("flights", "clear")
    audit_in("committed")


def test_loads_comparison_and_tour_have_no_serious_fault(plain_tab):
    launch = plain_tab.open("launch-recovery")
    for step in range(8):
        assert launch.act("advance_tour", step=step)["ok"]
    plain_tab.sees("#comparison", "Proposal B")
    audit(plain_tab)
