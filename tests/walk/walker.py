"""Everything that a person, an agent and another customer can do to a workspace, each followed by a check."""

import json
from collections import Counter
from random import Random

import urllib3

from tests.walk.claims import check_claims, minor, says_nothing_is_wrong
from tests.walk.truth import Truth

FAULTS = ["slot-lost", "hold-expired", "price-changed", "rejected", "error", "reply-lost", "cancel-fails"]
# The world can change under a button that was right when it was drawn.
EXPLAINED = ("impossible", "request_closed", "nothing_to_do")
ROW_ACTIONS = (
    *("propose_undo", "propose_repair", "create_proposal", "keep_as_it_is", "discard_proposal"),
    *("lock_need", "unlock_need", "simulate_proposal", "revoke", "request_approval"),
)


class Walker:
    def __init__(self, site, pages, scenario):
        self.workspace, self._pages = site.open(scenario), pages
        self.truth = Truth(site, scenario, self.workspace.id)
        self.trail, self.seen = [], Counter()
        self._undos, self._card = set(), None
        self._written = {need["id"]: need for need in self.workspace.rows("request")}
        self.page = check_claims(self.workspace, self.truth, pages)

    # One step, however it is made

    def agent(self, tool, **arguments):
        return self._step("agent", tool, arguments, lambda: self.workspace.call(tool, **arguments))

    def person(self, tool, **arguments):
        return self._step("person", tool, arguments, lambda: self.workspace.act(tool, **arguments))

    def press(self, button):
        tool, arguments = _call_of(button)
        return self._step("click", tool, arguments, lambda: self._pages.press(button))

    def _step(self, who, tool, arguments, send):
        self.trail.append(f"{who}: {tool} {json.dumps(arguments)}")
        before = self.workspace.phase
        envelope = send()
        code = "ok" if envelope["ok"] else envelope["error"]["code"]
        self.trail[-1] += f" -> {code}"
        assert code != "internal_error"
        self.seen.update([tool, code, self.workspace.settled()])
        if envelope["ok"]:
            self._follow(tool, arguments, envelope, before)
        self.page = check_claims(self.workspace, self.truth, self._pages)
        if code == "impossible" and not self.truth.ledgers().bookings:
            assert "Impossible" in self.page.text, "page: hides an impossibility"
        return envelope

    def _follow(self, tool, arguments, envelope, phase_before):
        data = envelope["data"]
        if tool in ("propose_undo", "propose_repair"):
            steps = self.workspace.rows("steps", proposal_id=data["proposal_id"])
            if all(step["do"] == "cancel" for step in steps):
                self._undos.add(data["proposal_id"])
        if tool == "propose_undo":
            hard = [row["rule"] for row in data.get("conflicts", []) if not row.get("soft")]
            assert all(rule.startswith("lock:") for rule in hard), (
                "undo: something other than a lock blocks it"
            )
        elif tool == "request_approval":
            self._card = self.workspace.act("show_request", fingerprint=data["fingerprint"])["data"]
        elif tool == "commit_proposal" and phase_before == "approved":
            self.truth.committed(self._card["steps"], is_undo=data["proposal_id"] in self._undos)
            if self.truth.is_as_wanted():
                assert self.truth.ledgers().total == minor(self._card["total"]), "card: total"
        elif tool == "keep_as_it_is":
            self.truth.kept(arguments.get("needs"))
        elif tool == "remove_need":
            self.truth.need_removed(arguments["need"])
        elif tool == "set_need":
            self.truth.need_restored(arguments["need"]["id"])
        elif tool == "arm_fault" and arguments["fault"] == "provider-moves":
            booked = self.truth.ledgers().bookings
            self.truth.moved |= {each[:2] for each in booked if each.provider == arguments["provider"]}

    # What people do

    @property
    def main(self):
        return self.page.select_one("button.primary[data-action]")

    def press_main(self):
        """It works, or it says why not and is not offered again as if nothing had happened."""
        button = self.main
        if button is None:
            return None
        envelope = self.press(button)
        if not envelope["ok"]:
            assert envelope["error"]["code"] in EXPLAINED, "main button: refused"
            is_stuck = envelope["error"]["code"] == "impossible" and "Impossible" in self.page.text
            assert is_stuck or not self.main or _call_of(self.main) != _call_of(button), (
                "main button: always refuses"
            )
        return envelope

    def carry_out(self):
        assert self.agent("request_approval", proposal_id=self.draft())["ok"]
        assert self.person("approve", fingerprint=self._card["fingerprint"])["ok"]
        return self.agent("commit_proposal")

    def draft(self):
        return self.page.select_one("#heading").get("data-proposal") or None

    def follow_next(self, dice):
        """An agent does what the last answer suggested."""
        suggested = self.workspace.call("get_workspace")["next"]
        tool = dice.choice(suggested)
        takes_a_proposal = tool in ("simulate_proposal", "request_approval", "discard_proposal")
        if tool == "modify_proposal":
            return self.edit(dice)
        envelope = self.agent(tool, **({"proposal_id": self._newest_draft()} if takes_a_proposal else {}))
        if not envelope["ok"]:
            assert envelope["error"]["code"] in EXPLAINED, "next: refused"
            assert tool not in envelope["next"] or envelope["error"]["code"] == "impossible", (
                "next: always refuses"
            )
        return envelope

    def _newest_draft(self):
        return self.workspace.call("get_workspace")["summary"].split()[1]

    def offers(self, need):
        return self.workspace.ok("list_offers", need=need)["offers"]

    def edit(self, dice):
        need = self.any_need(dice).id
        if self.workspace.phase not in ("draft", "simulated"):
            self.agent("create_proposal", start_from="current")
        if self.workspace.phase in ("draft", "simulated"):
            offers = [{"offer": row["offer"]} for row in self.offers(need)]
            change = dice.choice([*offers, *offers, {"clear": True}])
            self.agent("modify_proposal", proposal_id=self._newest_draft(), need=need, **change)

    def press_any(self, dice):
        buttons = [
            each for each in self.page.select("button[data-action]") if _call_of(each)[0] in ROW_ACTIONS
        ]
        if buttons:
            self.press(dice.choice(buttons))

    def arm(self, dice):
        steps = [row for row in (self._card or {}).get("steps", []) if row["do"] != "keep"]
        step = dice.choice(steps or [{"do": "book", "provider": dice.choice(self.truth.scenario.providers)}])
        fault = "cancel-fails" if step["do"] == "cancel" else dice.choice(FAULTS[:-1])
        self.person("arm_fault", provider=step["provider"], fault=fault)

    def surprise(self, dice):
        """Only where a provider has one booking, so that the truth knows which one is struck."""
        at = Counter(each.provider for each in self.truth.ledgers().bookings)
        if providers := [name for name, bookings in at.items() if bookings == 1]:
            fault = dice.choice(["provider-cancels", "provider-moves"])
            self.person("arm_fault", provider=dice.choice(providers), fault=fault)

    def change_needs(self, dice):
        editor = dice.choice([self.agent, self.person])
        if self.truth.removed:
            editor("set_need", need=self._written[dice.choice(sorted(self.truth.removed))])
        else:
            editor("remove_need", need=self.any_need(dice).id)

    def any_need(self, dice):
        return dice.choice([each for each in self.truth.scenario.needs if each.id not in self.truth.removed])

    def another_customer(self, dice):
        need = self.any_need(dice)
        if offers := self.offers(need.id):
            self.take(need.providers[0], dice.choice(offers)["offer"])

    def take(self, provider, offer):
        url = f"{self.truth.address(provider)}/take"
        self._step(
            "customer",
            "take",
            {"offer": offer},
            lambda: urllib3.request("POST", url, json={"offer": offer}).json(),
        )

    def change_budget(self, dice):
        [rule] = [row for row in self.workspace.rows("rules") if row["rule"].startswith("Spend at most")] or [
            None
        ]
        if rule:
            step = (minor(rule["rule"]) - self.truth.scenario.already_spent) // 100
            amount = minor(rule["rule"]) // 100 + round(step * dice.choice([-0.3, -0.08, 0.2, 0.6]))
            self.person("set_rule", rule={"id": rule["id"], "kind": "budget", "max": str(amount)})

    def mistype_a_rule(self, dice):
        rule = {"id": "typo", "kind": "limit", "attribute": "starz", "min": 4, "each": True}
        assert not dice.choice([self.agent, self.person])("add_rule", rule=rule)["ok"], "rule: checks nothing"

    def mark_absence(self, dice):
        if "people" in self.truth.scenario.facts_from:
            who = dice.choice(["maya", "maya", "lena", "omar", "priya"])
            self.person("set_absence", resource=who, absent=dice.random() < 0.6)

    def undo(self, dice):
        if booked := sorted(self.truth.booked_needs()):
            needs = dice.sample(booked, dice.randint(1, min(2, len(booked))))
            self.agent("propose_undo", **({} if dice.random() < 0.25 else {"needs": needs}))

    def give_up(self, dice):
        self.person("keep_as_it_is", needs=[self.any_need(dice).id])

    def reject(self, dice):
        if self.workspace.phase == "awaiting_approval":
            self.person("reject", fingerprint=self._card["fingerprint"])

    def wander(self, seed, steps):
        dice = Random(seed)
        try:
            while len(self.trail) < steps:
                moves = self._moves()
                dice.choices(list(moves), list(moves.values()))[0](dice)
                self.seen["nothing is wrong"] += says_nothing_is_wrong(self.page)
        except AssertionError as error:
            error.add_note("\n".join([f"Seed {seed}:", *self.trail]))
            raise
        return self.seen

    def _moves(self):
        """Weighted so that most requests get as far as a commit, and many commits meet a fault."""
        phase = self.workspace.phase
        hurry = {"draft": 14, "simulated": 14, "awaiting_approval": 40, "approved": 25}.get(phase, 4)
        return {
            (lambda dice: self.press_main()): hurry,
            self.follow_next: hurry / 3,
            self.arm: 22 if phase == "approved" and "arm_fault" not in self.trail[-1] else 0.2,
            self.edit: 5 if phase == "committed" else 1.5,
            self.undo: 3,
            self.surprise: 2,
            self.change_needs: 2,
            self.press_any: 2,
            self.another_customer: 1,
            self.change_budget: 1,
            self.mark_absence: 1,
            self.give_up: 0.5,
            self.reject: 1,
            self.mistype_a_rule: 0.3,
        }


def _call_of(button):
    return button["data-action"].rpartition("/")[2], json.loads(button.get("data-args", "{}"))
