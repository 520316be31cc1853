import re
from pathlib import Path

import pytest

from coordinator.ui.tools import WORKSPACE_TOOLS, home
from tests.support import reference
from tests.support.budgets import assert_within_budgets

ROOT = Path(__file__).parents[2]
AGENT_TOOLS = [tool for tool in [*WORKSPACE_TOOLS, *home.tools] if not tool.human_only]


def test_the_reference_matches_the_declarations():
    assert reference.PATH.read_text() == reference.reference(), "run `make docs`"


@pytest.mark.parametrize("tool", AGENT_TOOLS, ids=lambda tool: tool.name)
def test_declarations_fit_chromes_budgets(tool):
    assert_within_budgets(tool.declaration())
    assert all(field["description"] for field in tool.schema["properties"].values())
    assert tool.schema["additionalProperties"] is False


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_between_docs_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
