def test_a_lost_flight_leads_to_a_replacement_and_then_an_undo(plain_tab):
    tab = plain_tab
    trip = tab.open("trip")
    tab.lead("Find a plan that works", "Review for approval")
    tab.sees("[data-decision]", "Final: cannot be cancelled", "06:45 IST", "12:30")
    tab.press("Approve", "Arm slot-lost at Sarus Air")
    tab.lead("Book now", "Find a repair")
    tab.sees("#impasse", "stays as booked", "Drop this rule", "Undo all")
    tab.sees("[data-step='cancel transfer']", "Lunchtime shuttle", "Refund ₹2,000", "Fee ₹400")

    tab.lead("Review for approval", "Approve", "Book now")
    tab.in_phase("committed")
    assert [row["status"] for row in trip.ledger("transfers")] == ["cancelled", "confirmed"]

    tab.press("Undo all")
    tab.sees("#stage", "Flight is final and stays booked", "Fee ₹2,000")
    tab.lead("Review for approval", "Approve", "Cancel now")
    tab.sees("#headline", "The rest is booked")
    assert trip.confirmed(["flights", "hotels", "transfers"]) == {"flights": 1, "hotels": 0, "transfers": 0}


def test_a_booking_whose_cancellation_is_in_doubt_is_never_shown_as_not_booked(plain_tab):
    tab = plain_tab
    trip = tab.open("trip")
    tab.lead("Find a plan that works", "Review for approval", "Approve", "Book now")
    tab.press("Undo all")
    tab.sees("#need-hotel", "Bloomsbury double", "To cancel")
    tab.lead("Review for approval", "Approve")
    tab.unfold("faults")
    tab.page.locator("[name=fault][value=cancel-fails]").check()
    tab.page.locator("#faults select").select_option("hotels")
    tab.press("Arm the fault")
    tab.page.get_by_role("button", name="Cancel now").click()

    tab.sees("#headline", "Waiting for a clear answer")
    tab.sees("#need-hotel", "Bloomsbury double", "Outcome unknown")
    assert trip.confirmed(["hotels"]) == {"hotels": 1}
