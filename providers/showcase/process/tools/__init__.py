"""Everything that can be done to a process. Tools marked human_only are the person's alone."""

from providers.showcase.process.domain.state import Studio
from providers.showcase.process.domain.validation import problems
from providers.showcase.process.tools import editing, forking, governing, reading, simulating
from shared.tools.registry import Toolset

TOOLS = Toolset(reading.tools, editing.tools, simulating.tools, forking.tools, governing.tools)


def suggest(state: Studio) -> list[str]:
    if state.pending:
        return ["get_changes_since"]
    if any(not state.is_stale(fork) for fork in state.forks.values()):
        return ["edit_batch", "compare_fork", "request_apply"]
    if problems(state.graph):
        return ["edit_batch", "validate_process"]
    return ["list_bottlenecks", "fork_process"] if state.figures() else ["simulate_process"]
