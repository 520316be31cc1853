import json

import jsonschema
import pytest

from coordinator.ui.tools import WORKSPACE_TOOLS, home
from providers.kit.tools import WITH_FACTS
from providers.showcase.process import tools as studio
from providers.simulated.people import tools as desk
from shared.models import Model
from shared.refusal import Refusal
from shared.tools.arguments import as_meant
from shared.tools.schemas import plain_schema

EVERY_TOOL = [*WORKSPACE_TOOLS, *home.tools, *WITH_FACTS, *studio.TOOLS, *studio.home.tools, *desk.TOOLS]
BY_NAME = {tool.name: tool for tool in reversed(EVERY_TOOL)}
BUDGET = {"id": "b", "kind": "budget", "max": "5000.10"}
ORDER = {"id": "o", "kind": "order", "first": "a", "then": "b"}
STEP = {"op": "add_step", "id": "s", "kind": "action", "name": "Check"}


def test_every_schema_is_valid_and_self_contained():
    for tool in EVERY_TOOL:
        jsonschema.Draft202012Validator.check_schema(tool.schema)
        text = json.dumps(tool.schema)
        assert not any(part in text for part in ["$ref", "$defs", '"null"', ": null"]), tool.name


@pytest.mark.parametrize("placeholder", [None, "", " ", [], {}], ids=repr)
def test_a_placeholder_in_any_optional_field_is_no_value(placeholder):
    for tool in EVERY_TOOL:
        optional = tool.schema["properties"].keys() - {*tool.schema.get("required", []), "owner"}
        assert as_meant(dict.fromkeys(optional, placeholder), tool.schema) == {}, tool.name


@pytest.mark.parametrize(
    ("tool", "loose", "exact"),
    [
        ("get_workspace", {"offset": "20", "section": "Rules"}, {"offset": 20, "section": "rules"}),
        ("get_workspace", {"offset": "null", "section": "null"}, {}),
        ("get_workspace", '{"offset": 3}', {"offset": 3}),
        ("add_rule", {"rule": json.dumps(BUDGET)}, {"rule": BUDGET}),
        ("add_rule", {"rule": [BUDGET]}, {"rule": BUDGET}),
        ("add_rule", {"rule": BUDGET | {"soft": None, "needs": [], "at": ""}}, {"rule": BUDGET}),
        ("add_rule", {"rule": BUDGET | {"soft": "True"}}, {"rule": BUDGET | {"soft": True}}),
        ("add_rule", {"rule": ORDER | {"gap_minutes": "45"}}, {"rule": ORDER | {"gap_minutes": 45}}),
        ("propose_undo", {"needs": '["mail", "movers"]'}, {"needs": ["mail", "movers"]}),
        ("propose_undo", {"needs": "mail"}, {"needs": ["mail"]}),
        ("propose_undo", {"needs": "[]"}, {}),
        ("set_need", {"need": {"id": "n", "arranged": {"start": "", "price": 0}}}, {"need": {"id": "n"}}),
        (
            "set_details",
            {"details": {"phone": 5550100, "email": ""}},
            {"details": {"phone": "5550100", "email": ""}},
        ),
        ("list_offers", {"need": 7}, {"need": "7"}),
        ("edit_batch", {"operations": [json.dumps(STEP | {"after": ""})]}, {"operations": [STEP]}),
        ("search_offers", {"query": '{"item": "", "quantity": "2"}'}, {"query": {"quantity": 2}}),
    ],
)
def test_loose_arguments_are_read_as_meant(tool, loose, exact):
    assert BY_NAME[tool].read(loose) == BY_NAME[tool].input.model_validate(exact)


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("list_offers", {"need": None}, "need"),
        ("list_offers", {"need": ["mail", "movers"]}, "need"),
        ("get_workspace", {"ofset": None}, "ofset"),
        ("get_workspace", {"offset": "1.5"}, "offset"),
        ("add_rule", {"rule": '{"id": "b", '}, "rule"),
        ("add_rule", {"rule": "[" * 5000}, "rule"),
        ("propose_undo", {"needs": [""]}, "needs"),
    ],
)
def test_what_could_mean_several_things_is_refused_by_name(tool, arguments, named):
    with pytest.raises(Refusal, match=f"^{named}"):
        BY_NAME[tool].read(arguments)


def test_text_stays_text_and_an_owner_can_still_be_removed():
    edit = BY_NAME["update_step"].read({"step": "s", "name": '["null"]', "owner": ""})
    assert (edit.name, edit.owner) == ('["null"]', "")


def test_a_recursive_type_ends_and_a_field_may_be_called_title():
    class Node(Model):
        title: str
        parent: "Node | None" = None

    assert plain_schema(Node)["properties"] == {"title": {"type": "string"}, "parent": {}}
