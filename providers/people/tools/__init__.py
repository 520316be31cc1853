"""Everything that can be done at the desk. Tools marked human_only are the person's alone."""

from providers.people.domain.state import Company
from providers.people.tools import filing, reading, terminating
from shared.tools import Toolset

TOOLS = Toolset(reading.tools, filing.tools, terminating.tools)


def suggest(state: Company) -> list[str]:
    return ["get_changes_since"] if state.pending else ["list_staff", "read_personnel_file"]
