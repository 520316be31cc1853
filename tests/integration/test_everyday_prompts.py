import json
import re
import tomllib
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from shared.tools.paging import OUTPUT_BUDGET, size
from tests.support.requests import opened

TABLE = tomllib.loads(Path(__file__).with_name("everyday_prompts.toml").read_text(encoding="utf-8"))
CASES = [
    pytest.param(each, id=each["says"][:40], marks=() if each.get("quick") else pytest.mark.slow)
    for each in TABLE["prompts"]
]


def as_of_today(prompt):
    shift = timedelta(weeks=(datetime.now(UTC).date() - TABLE["recorded"]).days // 7)
    moved = re.sub(
        r"\d{4}-\d\d-\d\d", lambda day: str(date.fromisoformat(day[0]) + shift), json.dumps(prompt)
    )
    return json.loads(moved)


def units(workspace, providers, status):
    return {name: sum(row["quantity"] for row in workspace.ledger(name, status)) for name in providers}


@pytest.mark.parametrize("recorded", CASES)
def test_a_models_calls_book_what_was_asked_for(stack, recorded):
    prompt = as_of_today(recorded)
    workspace, fingerprint = opened(stack, **prompt["plan"]), None
    for step in prompt["steps"]:
        arguments = step.get("arguments", {})
        if action := step.get("person"):
            request = {"fingerprint": fingerprint} if action == "approve" else {}
            assert workspace.act(action, **request, **arguments)["ok"]
            continue
        envelope = workspace.call(step["call"], **arguments)
        assert (envelope["error"] or {}).get("code") == step.get("refused"), envelope
        for words in step.get("answer_has", ()):
            assert words in json.dumps(envelope, ensure_ascii=False)
        assert size(envelope) <= OUTPUT_BUDGET
        fingerprint = envelope["data"].get("fingerprint", fingerprint)
        workspace.settled()
    providers = prompt["booked"]
    assert units(workspace, providers, "confirmed") == prompt["booked"]
    assert units(workspace, providers, "cancelled") == dict.fromkeys(providers, 0) | prompt.get(
        "cancelled", {}
    )
