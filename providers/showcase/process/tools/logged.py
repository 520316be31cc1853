"""Runs the studio's tools, and notes for the log each change that was refused."""

from collections.abc import Callable, Sequence

from providers.showcase.process.domain.state import Studio
from providers.showcase.process.tools.scope import StudioCall
from shared.journal.activity import Refused
from shared.journal.events import State
from shared.journal.store import Store
from shared.tools.dispatch import Caller, Dispatcher
from shared.tools.envelope import Envelope
from shared.tools.registry import Toolset

# The first has no log to go in, and the second only asks for the same call again.
UNLOGGED = ("not_found", "stale_version")


class LoggingDispatcher(Dispatcher[Studio, None]):
    def __init__(
        self,
        store: Store[Studio],
        tools: Toolset[StudioCall],
        suggest: Callable[[Studio], Sequence[str]],
        refusals: Store[State],
    ) -> None:
        super().__init__(store, tools, None, suggest)
        self.refusals = refusals
        self._writes = {tool.name: tool.title for tool in tools if not tool.read_only}

    def call(self, stream: str, name: str, raw: object, caller: Caller) -> Envelope:
        envelope = super().call(stream, name, raw, caller)
        if name in self._writes and not envelope["ok"] and envelope["error"]["code"] not in UNLOGGED:
            attempt, cause = f"“{self._writes[name]}”", envelope["summary"]
            self.refusals.change(
                stream,
                caller.actor,
                lambda _: [Refused(after=self.store.journal.version(stream), attempt=attempt, cause=cause)],
                caller.names,
            )
        return envelope
