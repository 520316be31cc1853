"""The tools of a workspace, in the order that an agent meets them."""

from coordinator.accounts import rules
from coordinator.app.services import Services, WorkspaceCall
from coordinator.app.wiring import Coordinator
from coordinator.domain.workspace import Workspace
from coordinator.ui.tools import (
    by_hand,
    constrain,
    decide,
    evaluate,
    finish,
    needs,
    observe,
    projects,
    propose,
    providers,
    receipt,
    sharing,
    simulations,
)
from coordinator.ui.tools.guidance import HINTS, next_tools
from coordinator.ui.tools.tour import add_tour
from shared.tools.dispatch import Caller, Dispatcher
from shared.tools.envelope import Reply
from shared.tools.paging import Paged, page
from shared.tools.registry import Toolset

WORKSPACE_TOOLS = Toolset[WorkspaceCall](
    *(
        observe.tools,
        propose.tools,
        providers.tools,
        needs.tools,
        constrain.tools,
        evaluate.tools,
        finish.tools,
        receipt.tools,
    ),
    *(decide.tools, by_hand.tools, sharing.tools, simulations.tools, projects.tools),
    hints=HINTS,
    forbidden=lambda call, name: call.services.accounts.access.refusal(
        call.caller, rules.WORKSPACE_TOOLS.get(name), call.state.id
    ),
)
add_tour(WORKSPACE_TOOLS)


@WORKSPACE_TOOLS.add("Explain the tools", read_only=True, untrusted=True)
def explain_tools(call: WorkspaceCall, arguments: Paged) -> Reply:
    """Say which tools exist now, why each of the others does not, and what brings it back. No tool
    approves, unlocks or loosens the person's rules: only the person does that."""
    listing = WORKSPACE_TOOLS.listing(call)
    available = [tool["name"] for tool in listing["tools"]]
    data = {"available": available, **page("absent", listing["absent"], arguments.offset, 850)}
    return Reply(f"{len(available)} tools are available in phase {call.state.phase}.", data)


class _Watching(Dispatcher[Workspace, Services]):
    def context(self, stream: str, caller: Caller) -> WorkspaceCall:
        """Pages, tools and waits all start here, so each of them counts as reading the workspace."""
        self.services.accounts.access.require(caller, "viewer", stream)
        call = super().context(stream, caller)
        call.state = self.services.watcher.read(call.state)
        return call


def dispatcher_of(coordinator: Coordinator) -> Dispatcher[Workspace, Services]:
    return _Watching(coordinator.store, WORKSPACE_TOOLS, coordinator.services, next_tools)
