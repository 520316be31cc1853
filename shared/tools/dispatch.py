"""Runs the tools through which a person and an agent work on one journalled state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, Field

from shared.journal.approvals import How
from shared.journal.entries import Actor, Names
from shared.journal.events import Event, Stamp, State
from shared.journal.store import Decide, Store
from shared.models import Json, Model, printable
from shared.refusal import Refusal
from shared.tools.envelope import Envelope, accepted, refused
from shared.tools.registry import Tool, Toolset

S = TypeVar("S", bound=State)
V = TypeVar("V")
OWNER = "owner"
BROWSER_AGENT = "browser"
"""The name of an agent that works through a person's own page."""


class Identity(NamedTuple):
    """Whom a credential stands for."""

    person: str
    kind: Literal["terminal", "session", "token"]
    label: str


class Link(NamedTuple):
    """A sign-in link that still works."""

    person: str
    is_invitation: bool = False


class Caller(NamedTuple):
    """Comes from the credential and the route, never from an argument."""

    actor: Actor
    channel: How | Literal["tools"]
    person: str = OWNER
    """For an agent, the person whom it works for."""
    agent: str | None = None

    @property
    def names(self) -> Names:
        return Names(self.person, self.agent)

    @property
    def how(self) -> How:
        """How the person gave a decision. Only the agent uses the tools' channel, and it decides nothing."""
        assert self.channel != "tools"
        return self.channel


AGENT = Caller("agent", "tools")


class NoInput(Model):
    pass


class Write(Model):
    expected_version: int | None = Field(
        default=None, description="Refuse the call if the state is no longer at this version."
    )


@dataclass
class Call(Generic[S, V]):
    """What a handler gets: the state, who is calling, the site's services, and a way to append."""

    store: Store[S]
    services: V
    state: S
    caller: Caller
    admit: Callable[[S], None] | None = None

    @property
    def now(self) -> datetime:
        return self.store.clock()

    def latest(self, count: int) -> list[tuple[Stamp, Event]]:
        """The last changes up to this state, newest first."""
        since = max(0, self.state.version - count)
        return self.store.history(self.state.id, since, self.state.version - since)[::-1]

    def change(self, decide: Decide[S]) -> S:
        """Append as the caller. The call's checks run again on the state that is appended to."""

        def checked(state: S) -> Sequence[Event]:
            if self.admit:
                self.admit(state)
            return decide(state)

        self.state = self.store.change(
            self.state.id, self.caller.actor, checked, self.caller.names, self.state
        )
        self.admit = None
        return self.state


class Dispatcher(Generic[S, V]):
    def __init__(
        self,
        store: Store[S],
        tools: Toolset[Call[S, V]],
        services: V,
        suggest: Callable[[S], Sequence[str]] = lambda state: (),
    ) -> None:
        """`suggest` names the tools that make sense next."""
        self.store = store
        self.tools = tools
        self.services = services
        self._suggest = suggest

    def context(self, stream: str, caller: Caller) -> Call[S, V]:
        state = self.store.load(stream)
        if not state.version:
            message = f"There is no workspace {printable(stream[:60])!r}."
            raise Refusal("not_found", message, "Check the id, or open a new one from the home page.")
        wake = state.wake_at()
        if wake and wake <= self.store.clock():
            state = self.store.change(stream, "system", lambda state: ())  # Deadlines pass before any call.
        return Call(self.store, self.services, state, caller)

    def listing(self, stream: str, caller: Caller) -> Json:
        call = self.context(stream, caller)
        return {**self.tools.listing(call), "version": call.state.version, "phase": call.state.phase}

    def call(self, stream: str, name: str, raw: object, caller: Caller) -> Envelope:
        try:
            call = self.context(stream, caller)
        except Refusal as refusal:
            return refused(refusal)
        try:
            tool = self.tools.find(name, caller.actor)
            tool.permit(call)
            arguments = tool.read(raw)
            _admit(tool, call, arguments)
            envelope = accepted(tool.handler(call, arguments))
        except Refusal as refusal:
            envelope = refused(self.tools.with_hint(refusal) if caller.actor == "agent" else refusal)
        state = call.state
        return {
            **envelope,
            "version": state.version,
            "phase": state.phase,
            "next": list(self._suggest(state)),
        }


def _admit(tool: Tool[Any], call: Call[S, V], arguments: BaseModel) -> None:
    expected = getattr(arguments, "expected_version", None)
    admitted = call.state

    def check(state: S) -> None:
        context = replace(call, state=state)
        if tool.is_repeat(context, arguments):
            return
        # What the system appends on this call's behalf, such as fresh offers, does not make it stale.
        if expected is not None and (expected != admitted.version or state.version != call.state.version):
            message = f"The state is at version {state.version}, not {expected}."
            raise Refusal("stale_version", message, f"Read the changes since version {expected}, then retry.")
        tool.check(context, arguments)

    check(admitted)
    call.admit = lambda state: None if state is admitted else check(state)
