"""Metrics, logs, the page of what is stuck, and the OpenAPI description."""

import json
import logging
import re
import subprocess
import sys

import urllib3
from jsonschema import Draft202012Validator
from prometheus_client.parser import text_string_to_metric_families

from coordinator.ui.tools import WORKSPACE_TOOLS, home
from shared.logs import JsonLines
from tests.support.members import Member


def test_a_silent_provider_shows_on_the_page_and_in_the_metrics_until_it_answers(town):
    van, _ = town.shop("van"), town.shop("hall")
    van.silent_from = "confirm_hold"
    town.open("van", "hall")
    town.start()
    town.stalled()
    headers = {"Authorization": f"Bearer {town.coordinator.services.accounts.owner_token}"}

    def read(path):
        return urllib3.request("GET", town.origin + path, headers=headers).data.decode()

    def stuck():
        families = {each.name: each for each in text_string_to_metric_families(read("/metrics"))}
        return {each.labels["provider"]: each.value for each in families["planpact_stuck_calls"].samples}

    assert stuck() == {"van": 1, "hall": 0}
    assert "van has left 1 call unanswered" in read("/stuck") and town.id in read("/stuck")
    read(f"/w/{town.id}/tools")
    assert 'route="/w/<stream>/tools"' in read("/metrics") and town.id not in read("/metrics")
    van.is_away = False
    assert town.settled() == "committed"
    assert stuck() == {"van": 0, "hall": 0}
    assert "No call to a provider is unanswered" in read("/stuck")


def test_a_member_gets_neither(crowd):
    member = Member(crowd)
    assert [member.get(path).status for path in ("/metrics", "/stuck")] == [403, 403]


def test_a_log_line_names_an_error_and_its_place_but_not_its_text():
    try:
        int("asha@example.com")
    except ValueError as error:
        record = logging.LogRecord(
            "x", logging.ERROR, "", 0, "%s failed", ("w-1",), (ValueError, error, None)
        )
    text = JsonLines().format(record)
    line = json.loads(text)
    assert (line["message"], line["error"]) == ("w-1 failed", "ValueError") and __file__ in line["stack"][0]
    assert "asha" not in text


def test_the_description_fits_what_the_server_does(crowd):
    move = crowd.open()
    document = urllib3.request("GET", f"{crowd.origin}/openapi.json").json()
    posts = {path: item["post"] for path, item in document["paths"].items() if "post" in item}
    assert len(posts) == len([*home.tools, *WORKSPACE_TOOLS])
    assert all(
        ref.startswith("#/components/") for ref in re.findall(r'"\$ref": "(.*?)"', json.dumps(document))
    )
    envelope = Draft202012Validator(document["components"]["schemas"]["Envelope"])
    for path, operation in posts.items():
        Draft202012Validator.check_schema(operation["requestBody"]["content"]["application/json"]["schema"])
        answer = crowd.agent.request(None, path.format(workspace_id=move.id), {"no_such_field": 1})
        envelope.validate(answer)
        expected = "human_only" if operation["security"] == [{"owner": []}] else "invalid_input"
        assert answer["error"]["code"] == expected, path


def test_start_up_waits_for_no_library_that_only_some_people_need():
    code = "import sys, coordinator.ui.web.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], text=True, capture_output=True, check=True).stdout
    assert not {"mcp", "mcp_types", "apprise", "httpx2", "starlette", "webauthn"} & set(loaded.split())
