"""Inviting, joining, sharing and revoking, on the pages."""

from playwright.sync_api import expect

from coordinator.ui.remote import Remote


def test_a_member_joins_makes_a_token_shares_a_plan_and_signs_out(plain_browser, crowd):
    with plain_browser.new_context() as owners, plain_browser.new_context() as members:
        owner, member = owners.new_page(), members.new_page()
        member.on("dialog", lambda dialog: dialog.accept())
        owner.goto(f"{crowd.link()}&next=/account")
        owner.get_by_label("A new member’s name").fill("Dev")
        owner.get_by_role("button", name="Invite").click()
        expect(owner.locator("#secret")).to_be_visible()
        member.goto(owner.get_by_label("Copy this").input_value())
        member.get_by_role("button", name="Join as Dev").click()
        member.get_by_role("link", name="Account").click()
        expect(member.locator("h1")).to_have_text("Signed in as Dev")
        expect(member.locator("#members")).to_have_count(0)

        member.get_by_label("The agent’s name").fill("<b>Claude</b>")
        member.get_by_role("button", name="Make a token").click()
        expect(member.locator("#secret")).to_be_visible()
        agent = Remote(crowd.origin, member.get_by_label("Copy this").input_value())
        page = agent.call(None, "open_workspace", {"scenario": "move"})["data"]["page"]
        member.get_by_role("button", name="Revoke <b>Claude</b>").click()
        expect(member.locator("#tokens li")).to_have_count(0)
        assert agent.call(None, "list_scenarios")["error"]["code"] == "signed_out"

        assert owner.goto(page).status == 404
        member.goto(page)
        member.locator("#sharing summary").click()
        member.get_by_label("Share with").fill("owner")
        member.get_by_role("button", name="Share", exact=True).click()
        expect(member.get_by_role("button", name="Stop sharing with owner")).to_be_visible()
        owner.goto(page)
        expect(owner.locator("#shared")).to_contain_text("Dev’s workspace")
        expect(owner.locator("[data-action*='/actions/']:visible")).to_have_count(0)
        assert owner.locator("a[aria-label^=Edit]").count()
        expect(owner.locator("a[aria-label^=Edit]:not([hidden]), #add-need:visible")).to_have_count(0)

        following, left_open = members.new_page(), members.new_page()
        following.goto(page)
        left_open.goto(crowd.origin)
        expect(left_open.locator("#passkeys")).to_contain_text("real ones need a passkey")
        member.goto(f"{crowd.origin}/account")
        member.get_by_role("button", name="Sign out").click()
        expect(member.locator("h1")).to_have_text("You are not signed in.")
        left_open.get_by_role("button", name="Start: Move to Bengaluru").click()
        expect(left_open.locator("#notice")).to_contain_text("planpact link --data")
        assert left_open.locator("#notice").inner_text().count("--data") == 1
        token = crowd.terminal.act("issue_token", {"user": "Dev", "name": "later"})["token"]
        assert Remote(crowd.origin, token).call(page.rpartition("/")[2], "create_proposal")["ok"]
        expect(following.locator(".when-shut-out")).to_be_visible()
        expect(following.locator(".when-offline")).to_be_hidden()

        owner.goto(crowd.terminal.act("make_link", {"user": "Dev"})["link"])
        expect(owner.locator("h1")).to_have_text("This link is for Dev")
        owner.get_by_role("button", name="Sign in as Dev").click()
        owner.get_by_role("link", name="Account").click()
        expect(owner.locator("h1")).to_have_text("Signed in as Dev")
