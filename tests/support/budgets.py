"""The sizes that WebMCP advises for a tool's declaration, and the plain schemas that models need."""

import json


def assert_within_budgets(declaration):
    schema = json.dumps(declaration["inputSchema"])
    assert not any(part in schema for part in ['"$ref"', '"$defs"', '{"type": "null"}', '"default": null'])
    assert len(declaration["name"]) <= 30
    assert 0 < len(declaration["description"]) <= 500
    for field in declaration["inputSchema"]["properties"].values():
        assert len(field.get("description", "")) <= 150
