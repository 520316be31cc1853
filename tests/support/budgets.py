"""The sizes that WebMCP advises for a tool's declaration."""


def assert_within_budgets(declaration):
    assert len(declaration["name"]) <= 30
    assert 0 < len(declaration["description"]) <= 500
    for field in declaration["inputSchema"]["properties"].values():
        assert len(field.get("description", "")) <= 150
