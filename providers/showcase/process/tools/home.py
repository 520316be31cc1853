"""The home page's tools: list the processes, and open one."""

from typing import NamedTuple

from pydantic import Field
from pydantic_core import from_json

from providers.showcase.process.domain.diff import patch_between
from providers.showcase.process.domain.graph import Graph, Name
from providers.showcase.process.domain.sample import refund_process
from providers.showcase.process.domain.state import ProcessOpened, Studio, Template
from shared.canonical import digest
from shared.journal.entries import Actor
from shared.journal.events import Event
from shared.journal.store import Store
from shared.models import Json, Model
from shared.refusal import Refusal
from shared.tools.envelope import Reply
from shared.tools.paging import Paged, fitting
from shared.tools.registry import Toolset

LISTED = 30


class Home(NamedTuple):
    store: Store[Studio]
    actor: Actor

    def processes(self, offset: int) -> list[Json]:
        """One more than a page, so that the caller can tell whether another follows."""
        streams = self.store.journal.streams("", LISTED + 1, offset)
        return [{**from_json(stream.summary), "path": f"/p/{stream.id}"} for stream in streams]


class Open(Model):
    name: Name = Field(description="The process's name. A name in use opens that process.")
    template: Template | None = Field(
        default=None, description="What a new process starts from: blank (default), or a sample refund one."
    )


tools: Toolset[Home] = Toolset()


@tools.add("List processes", read_only=True, untrusted=True)
def list_processes(home: Home, arguments: Paged) -> Reply:
    """List the processes in the studio, newest first. Open one by name with open_process."""
    found = home.processes(arguments.offset)
    rows = fitting(found[:LISTED])
    following = arguments.offset + len(rows) if len(found) > len(rows) else None
    return Reply(f"Processes listed: {len(rows)}.", {"processes": rows, "next_offset": following})


@tools.add("Open a process")
def open_process(home: Home, arguments: Open) -> Reply:
    """Open the process of this name, creating it if there is none. The browser then goes to its page, which
    has the tools to read, edit, simulate and fork it."""
    name, template = arguments.name.strip(), arguments.template or "blank"

    def decide(state: Studio) -> list[Event]:
        if not state.version:
            graph = refund_process() if template == "refund" else Graph()
            return [ProcessOpened(name=name, template=template, patch=patch_between(Graph(), graph))]
        if arguments.template not in (None, state.template):
            message = f"{state.name} exists already, and began from another template."
            raise Refusal("name_taken", message, "Choose another name, or open it without a template.")
        return []

    # The id comes from the name, so a retry or a double click finds the process that the first call made.
    state = home.store.change(digest(name.casefold())[:12], home.actor, decide)
    return Reply(f"{state.name} is open.", {"id": state.id, "path": f"/p/{state.id}"})
