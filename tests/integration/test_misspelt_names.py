"""A name that no offer uses is refused by every route, and changes nothing."""

import pytest

pytestmark = pytest.mark.slow

HOTEL = """title = "Misspelt"
currency = "INR"
timezone = "Europe/London"
needs = [{id = "hotel", provider = "hotels"}]
"""
STAR = {"id": "nice", "kind": "limit", "attribute": "star", "min": 4, "each": True}


@pytest.mark.parametrize("command", ["new", "solve"])
@pytest.mark.parametrize(
    "line",
    [
        'rules = [{id = "nice", kind = "limit", attribute = "star", min = 4, each = true}]',
        'policies = [{id = "plain", objectives = ["attribute:Stars"]}]',
    ],
)
def test_a_file_is_held_against_what_its_providers_offer(stack, tmp_path, command, line):
    (path := tmp_path / "hotel.toml").write_text(HOTEL + line)
    assert stack.cli_json(command, path)["error"]["fix"] == 'Did you mean "stars"?'
    assert "Misspelt" not in stack.cli("list").stdout


def test_a_rule_from_the_agent_or_the_form_is_too(stack):
    trip = stack.open("trip")
    before = trip.ok("get_workspace")
    from_agent = trip.call("add_rule", rule=STAR)
    from_form = stack.click(f"/w/{trip.id}/actions/set_rule", rule=STAR | {"attribute": "Stops"})
    assert from_agent["error"]["fix"] == 'Did you mean "stars"?'
    assert from_form["error"]["fix"] == 'Did you mean "stops"?'
    assert trip.ok("get_workspace") == before


def test_so_is_a_resource_that_the_facts_do_not_have(stack):
    rule = {"id": "easy", "kind": "capacity", "resources": ["pria"]}
    assert (
        stack.open("launch-recovery").call("add_rule", rule=rule)["error"]["fix"] == 'Did you mean "priya"?'
    )
