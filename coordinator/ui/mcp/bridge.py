"""One agent's session with the running coordinator. It holds no logic, only which workspace is open."""

from collections.abc import Callable
from contextlib import suppress

from pydantic import Field

from coordinator.ui.remote import Remote
from shared.models import Id, Json, Model
from shared.refusal import Refusal
from shared.tools.envelope import Envelope, Reply, accepted, refused
from shared.tools.registry import Toolset

HOME_TOOLS = ("list_scenarios", "open_workspace")


class Bridge:
    def __init__(self, connect: Callable[[], Remote], workspace: str | None) -> None:
        """`connect` runs for each request, since desktop clients start before the coordinator does."""
        self._connect = connect
        self._workspace = workspace

    def declarations(self) -> list[Json]:
        declared = [tool.declaration() for tool in _lasting]
        with suppress(Refusal):
            declared += self._connect().get(None, "/tools")["tools"]
            if self._workspace:
                declared += self._connect().get(self._workspace, "/tools")["tools"]
        return declared

    def call(self, name: str, arguments: Json) -> Envelope:
        try:
            if name in (tool.name for tool in _lasting):
                reply = _lasting.find(name).run(self, arguments)
                return reply.data if name == "call_tool" and reply.data else accepted(reply)
            return self.forward(name, arguments)
        except Refusal as refusal:
            return refused(refusal)

    def forward(self, name: str, arguments: Json) -> Envelope:
        if name not in HOME_TOOLS and self._workspace is None:
            raise Refusal(
                "no_workspace", "No workspace is open.", "Call list_scenarios, then open_workspace."
            )
        envelope = self._connect().call(None if name in HOME_TOOLS else self._workspace, name, arguments)
        if name == "open_workspace" and envelope["ok"]:
            self._workspace = envelope["data"]["workspace_id"]
        return envelope


# These two never change, so a client that reads the list only once can still reach every tool.
_lasting = Toolset[Bridge]()


class DescribeTools(Model):
    name: Id | None = Field(
        default=None, description="Give a name to get that tool's description and schema."
    )


class CallTool(Model):
    name: Id = Field(description="A tool's name, from describe_tools or an answer's `next`.")
    arguments: Json = Field(default={}, description="That tool's input.")


@_lasting.add("Describe the current tools", read_only=True)
def describe_tools(bridge: Bridge, arguments: DescribeTools) -> Reply:
    """The tools change as the plan moves on. If your list does not refresh, this names those that exist
    now, or gives one's description and input schema. Run them with call_tool."""
    declared = {tool["name"]: tool for tool in bridge.declarations()}
    if arguments.name is None:
        return Reply(f"{len(declared)} tools exist now.", {"tools": list(declared)})
    if arguments.name not in declared:
        fix = "In an open workspace, explain_tools says why."
        raise Refusal("unknown_tool", f"{arguments.name} does not exist now.", fix)
    return Reply(declared[arguments.name]["title"], declared[arguments.name])


@_lasting.add("Call a current tool", untrusted=True, consequential=True)
def call_tool(bridge: Bridge, arguments: CallTool) -> Reply:
    """Run a tool that is missing from your list, such as get_workspace, create_proposal, request_approval
    or commit_proposal. The answer is that tool's own, and the same checks apply."""
    envelope = bridge.forward(arguments.name, arguments.arguments)
    return Reply(envelope["summary"], envelope)
