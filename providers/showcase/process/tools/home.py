"""The home page's tools: list the processes, and open, rename or delete one."""

from contextlib import suppress
from itertools import count
from typing import NamedTuple

from pydantic import Field
from pydantic_core import from_json

from providers.showcase.process.domain.diff import patch_between
from providers.showcase.process.domain.graph import Graph, Key, Name
from providers.showcase.process.domain.sample import refund_process
from providers.showcase.process.domain.state import ProcessOpened, ProcessRenamed, Studio, Template
from shared.canonical import digest
from shared.journal.entries import VersionConflict
from shared.journal.events import Event, State
from shared.journal.store import Store
from shared.models import Json, Model
from shared.refusal import Refusal
from shared.tools.dispatch import Caller
from shared.tools.envelope import Reply
from shared.tools.paging import Paged, fitting
from shared.tools.registry import Toolset

LISTED = 30


class Home(NamedTuple):
    store: Store[Studio]
    refusals: Store[State]
    caller: Caller

    def id_for(self, name: str) -> str:
        """That of the process with this name. A new one's comes from the name, so a retry finds it."""
        names = {
            each.id: from_json(each.summary)["name"].casefold() for each in self.store.journal.streams("")
        }
        name = name.casefold()
        unused = (key for n in count() if (key := digest([name, n] if n else name)[:12]) not in names)
        return next((key for key in names if names[key] == name), None) or next(unused)

    def processes(self, offset: int) -> list[Json]:
        """One more than a page, so that the caller can tell whether another follows."""
        streams = self.store.journal.streams("", LISTED + 1, offset)
        return [
            {**from_json(stream.summary), "id": stream.id, "path": f"/p/{stream.id}"} for stream in streams
        ]


class Open(Model):
    name: Name = Field(description="The process's name. A name in use opens that process.")
    template: Template | None = Field(
        default=None, description="What a new process starts from: blank (default), or a sample refund one."
    )


class Chosen(Model):
    id: Key


class Rename(Chosen):
    name: Name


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
    """Open the process of this name, creating it if there is none. A browser then goes to its page, which
    has the tools to read, edit, simulate and fork it. Elsewhere, pass them its id."""
    name, template = arguments.name.strip(), arguments.template or "blank"

    def decide(state: Studio) -> list[Event]:
        if not state.version:
            graph = refund_process() if template == "refund" else Graph()
            return [ProcessOpened(name=name, template=template, patch=patch_between(Graph(), graph))]
        if arguments.template not in (None, state.template):
            message = f"{state.name} exists already, and began from another template."
            raise Refusal("name_taken", message, "Choose another name, or open it without a template.")
        return []

    state = home.store.change(home.id_for(name), home.caller.actor, decide, home.caller.names)
    return Reply(f"{state.name} is open.", {"id": state.id, "path": f"/p/{state.id}"})


@tools.add("Rename a process", human_only=True)
def rename_process(home: Home, arguments: Rename) -> Reply:
    """Give a process another name. Its address stays."""
    name = arguments.name.strip()

    def decide(state: Studio) -> list[Event]:
        if not state.version:
            raise Refusal("not_found", "That process has been deleted.", "Go back to the list.")
        if (holder := home.id_for(name)) != state.id and home.store.journal.version(holder):
            raise Refusal("name_taken", f"Another process is called {name}.", "Choose another name.")
        return (
            [] if name == state.name else [ProcessRenamed(name=name, text=f"renamed {state.name} to {name}")]
        )

    home.store.change(arguments.id, home.caller.actor, decide, home.caller.names)
    return Reply(f"It is called {name} now.")


@tools.add("Delete a process", human_only=True, consequential=True)
def delete_process(home: Home, arguments: Chosen) -> Reply:
    """Delete a process with its forks and its log, for good."""
    for journal in (home.refusals.journal, home.store.journal):
        while version := journal.version(arguments.id):
            with suppress(VersionConflict):
                journal.delete(arguments.id, version)
    return Reply("The process is deleted.", {"path": "/"})
