"""Everything that can be done at the desk. Tools marked human_only are the person's alone."""

from providers.simulated.people.domain.state import Company
from providers.simulated.people.tools import filing, reading, terminating
from shared.tools.registry import Toolset

TOOLS = Toolset(reading.tools, filing.tools, terminating.tools)


def suggest(state: Company) -> list[str]:
    return ["get_changes_since"] if state.pending else ["list_staff", "read_personnel_file"]
