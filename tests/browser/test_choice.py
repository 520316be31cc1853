def test_two_rules_give_way_in_one_click_and_then_there_is_a_choice(plain_tab):
    tab = plain_tab
    move = tab.open("move")
    move.act("set_rule", rule={"id": "budget", "kind": "budget", "max": 100})
    move.act("set_rule", rule={"id": "soon", "kind": "deadline", "at": "+1d 10:00"})
    assert move.call("create_proposal")["error"]["code"] == "impossible"
    tab.sees("#impasse", "would do together")
    tab.page.get_by_role("button", name="Make these changes").first.click()
    tab.lead("Find a plan that works")
    move.act("remove_rule", rule_id="budget")
    tab.page.get_by_label("How many plans").select_option("5")
    tab.press("Show me other plans")
    tab.sees("#other-plans", "B: ", "₹")
    tab.sees("#comparison[open]", "Proposal B", "Express van")
    tab.press("Review proposal B")
    tab.sees("#headline", "Do you approve proposal B?")


def test_what_if_changes_no_rule_and_keeps_what_was_typed(plain_tab):
    tab = plain_tab
    move = tab.open("move")
    rules = move.rows("rules")
    tab.page.goto(f"{move.page}?rule=budget")
    limit = tab.page.get_by_role("textbox", name="At most")
    limit.fill("lots")
    tab.press("What if…")
    assert limit.get_attribute("aria-invalid")
    limit.fill("100")
    tab.press("What if…")
    tab.sees("#what-if", "With that:", "No rule has changed.")
    limit.fill("90,000")
    tab.press("What if…")
    tab.sees("#what-if", "the best plan stays the same")
    assert (limit.input_value(), move.rows("rules")) == ("90,000", rules)
