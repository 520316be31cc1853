import json
import tomllib
from pathlib import Path

import pytest

from shared.tools.paging import OUTPUT_BUDGET, size
from tests.support.requests import opened
from tests.support.stories import bundled_scenario

PROMPTS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))["prompts"]


def start(stack, prompt):
    if plan := prompt.get("plan"):
        providers = {need["provider"] for need in plan["needs"] if "provider" in need}
        return opened(stack, **plan), providers
    scenario = prompt.get("scenario", "move")
    return stack.open(scenario), bundled_scenario(scenario).providers


@pytest.mark.parametrize("prompt", PROMPTS, ids=lambda prompt: prompt["says"][:40])
def test_the_expected_calls_reach_the_expected_end(stack, prompt):
    workspace, providers = start(stack, prompt)
    fingerprint = None
    for step in prompt["steps"]:
        arguments = step.get("arguments", {})
        if action := step.get("person"):
            request = {"fingerprint": fingerprint} if action in ("approve", "reject") else {}
            assert workspace.act(action, **request, **arguments)["ok"]
            continue
        envelope = workspace.call(step["call"], **arguments)
        assert (envelope["error"] or {}).get("code") == step.get("refused"), envelope
        assert "answer_has" not in step or step["answer_has"] in json.dumps(envelope, ensure_ascii=False)
        assert size(envelope) <= OUTPUT_BUDGET
        assert set(envelope["next"]) <= set(workspace.tools())
        fingerprint = envelope["data"].get("fingerprint", fingerprint)
    assert workspace.phase == prompt["phase"]
    assert sum(workspace.confirmed(providers).values()) == prompt["booked"]
