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
    tab.page.get_by_text("Other ways to plan").click()
    tab.press("Show me a choice")
    tab.sees("#other-plans", "B: ", "₹")
