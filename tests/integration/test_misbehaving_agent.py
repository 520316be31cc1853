"""An agent calls the real tools out of order, twice, with arguments missing and on stale state."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from coordinator.scenario_file import bundled, write_need
from coordinator.ui.tools import WORKSPACE_TOOLS
from tests.support.faulty import judged

AGENT_TOOLS = [tool.name for tool in WORKSPACE_TOOLS if not tool.human_only]
PERSON_ACTIONS = ["approve", "reject", "revoke", "set_rule", "unlock_need", "relax", "arm_fault"]
QUICK_FAULTS = ["slot-lost", "hold-expired", "price-changed", "rejected", "error", "reply-lost"]
# What is drawn must not depend on how a race went, so a call is drawn as dice and filled in later.
DICE = st.randoms(use_true_random=True)


class Session(RuleBasedStateMachine):
    def __init__(self, stack, scenario, head_start, seen):
        super().__init__()
        self.workspace, self.seen = judged(stack, scenario), seen
        self.fingerprints = ["0" * 64]
        self.head_start = head_start
        self.persons_rules = set(self.state.rules)

    @property
    def state(self):
        return self.workspace.audit.store.load(self.workspace.id)

    def arguments(self, name, dice):
        state = self.state
        need = dice.choice(state.scenario.needs).id
        plausible = {
            "proposal_id": dice.choice([*state.proposals, *state.proposals, *state.past_proposals, "A"]),
            "expected_version": dice.choice([None, state.version, state.version - 1]),
            "need": need,
            "needs": [need],
            "offer": dice.choice([*(each.terms.id for each in state.listings.get(need, ())), "gone"]),
            "provider": dice.choice(list(state.providers)) if name == "arm_fault" else None,
            "history": dice.choice([None, None, None, "undo", "redo"]),
            "start_from": dice.choice(["planner", "current"]),
            "section": dice.choice(["needs", "rules", "proposals", "loads", "steps"]),
            "rule": {"id": "extra", "kind": "budget", "max": dice.choice(["1", "900000", "800000"])},
            "rule_id": dice.choice([*state.rules, "extra"]),
            "fingerprint": dice.choice(self.fingerprints[-2:]),
            "fault": dice.choice(QUICK_FAULTS),
        }
        if name == "set_need":
            chosen = dice.choice([*state.scenario.needs, *state.scenario.removed])
            written = write_need(chosen, state.scenario)
            queries = [{}, {"quantity": 2}, {"earliest": "+7d 12:00"}, {"latest": "+60d"}]
            plausible["need"] = written | {"query": written.get("query", {}) | dice.choice(queries)}
        plausible["details"] = {"name": dice.choice(["Asha", "Ravi", ""])}
        fields = WORKSPACE_TOOLS.find(name, "human").input.model_fields
        kept = [field for field, about in fields.items() if about.is_required() or dice.random() < 0.6]
        return {field: plausible[field] for field in kept if plausible.get(field) is not None}

    def send(self, name, arguments):
        if name == "approve":
            self.workspace.approved.append(arguments["fingerprint"])
        envelope = (self.workspace.act if name in PERSON_ACTIONS else self.workspace.call)(name, **arguments)
        code = "ok" if envelope["ok"] else envelope["error"]["code"]
        assert code != "internal_error", (name, arguments)
        assert envelope["ok"] or (envelope["error"]["message"] and envelope["error"]["fix"])
        if name == "request_approval" and envelope["ok"]:
            self.fingerprints.append(envelope["data"]["fingerprint"])
        self.seen.update([code, envelope["phase"]])
        return envelope

    def next_step(self):
        """What a sensible pair would do now. Without it, few sessions would get as far as a commit."""
        state = self.state
        if state.phase == "awaiting_approval":
            return "approve", {"fingerprint": state.pending.fingerprint}
        if state.phase in ("draft", "simulated"):
            return "request_approval", {"proposal_id": state.fresh_proposals[-1].id}
        makers = {"approved": "commit_proposal", "partial": "propose_repair", "committed": "propose_undo"}
        return makers.get(state.phase, "create_proposal"), {}

    @initialize(dice=DICE)
    def bad_luck(self, dice):
        self.send("arm_fault", self.arguments("arm_fault", dice))
        for step in self.state.scenario.story:
            if step.call == "set_absence":
                assert self.workspace.act(step.call, **step.arguments)["ok"]
        self.get_on_with_it(self.head_start)

    @rule(steps=st.integers(1, 4))
    def get_on_with_it(self, steps):
        for _ in range(steps):
            name, arguments = self.next_step()
            if not self.send(name, arguments)["ok"] and name == "request_approval":
                self.send("discard_proposal", arguments)

    @rule(name=st.sampled_from(AGENT_TOOLS + PERSON_ACTIONS), dice=DICE)
    def call_anything_twice(self, name, dice):
        arguments = self.arguments(name, dice)
        first = self.send(name, arguments)
        self.promises_hold()
        settled, acts = self.state, self.acts_of_the_agent()
        self.send(name, arguments)
        if first["ok"] and name != "arm_fault":
            assert (self.state.proposals, self.state.approval) == (settled.proposals, settled.approval)
            assert self.acts_of_the_agent() == acts, f"{name} is declared idempotent over MCP"

    def acts_of_the_agent(self):
        history = self.workspace.audit.store.history(self.workspace.id)
        return [event for stamp, event in history if stamp.actor == "agent"]

    @rule(others=st.lists(st.sampled_from(AGENT_TOOLS + PERSON_ACTIONS), min_size=1, max_size=3), dice=DICE)
    def race_the_next_step(self, others, dice):
        calls = [self.next_step(), *((name, self.arguments(name, dice)) for name in others)]
        with ThreadPoolExecutor(len(calls)) as pool:
            list(pool.map(self.send, *zip(*calls, strict=True)))

    @rule(name=st.sampled_from(PERSON_ACTIONS), dice=DICE)
    def pose_as_the_person(self, name, dice):
        assert self.workspace.call(name, **self.arguments(name, dice))["error"]["code"] == "human_only"

    @invariant()
    def promises_hold(self):
        self.workspace.assert_promises()
        assert self.persons_rules <= self.state.rules.keys()

    def teardown(self):
        self.workspace.audit.close()


@pytest.mark.parametrize("scenario", bundled())
@pytest.mark.slow
def test_no_order_of_calls_breaks_a_promise_or_the_server(stack, scenario):
    seen, head_starts = Counter(), cycle([8, 0, 2, 3, 4])
    budget = settings(
        max_examples=5,
        stateful_step_count=20,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Session(stack, scenario, next(head_starts), seen), settings=budget)
    assert seen.keys() >= {"approved", "committed", "awaiting_approval"}
