"""The tool registry. A tool is declared once; schema, endpoint, WebMCP, MCP, CLI and docs follow."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import BaseModel

from shared.journal.entries import Actor
from shared.models import Json, printable, validate
from shared.refusal import Refusal
from shared.tools.arguments import as_meant
from shared.tools.envelope import Reply
from shared.tools.schemas import plain_schema

C = TypeVar("C")
Handler = Callable[[C, Any], Reply]
Forbidden = Callable[[C, str], Refusal | None]
"""Why the caller in this context may not use the tool of this name."""

# A longer list would swamp an agent's context; the value is still checked against all of it.
MAX_ENUM = 60


@dataclass(frozen=True)
class Tool(Generic[C]):
    name: str
    title: str
    description: str
    input: type[BaseModel]
    handler: Handler[C]
    unavailable: Callable[[C], Refusal | None]
    targets: Callable[[C], Mapping[str, Sequence[str]]]
    objection: Callable[[C, Any], Refusal | None]
    is_repeat: Callable[[C, Any], bool]
    read_only: bool
    untrusted: bool
    consequential: bool
    human_only: bool
    forbidden: Forbidden[C]

    def permit(self, context: C) -> None:
        if refusal := self.forbidden(context, self.name):
            raise refusal

    @cached_property
    def schema(self) -> Json:
        return plain_schema(self.input)

    def read(self, raw: object) -> BaseModel:
        return validate(self.input, as_meant(raw, self.schema))

    def declaration(self, context: C | None = None) -> Json:
        """As WebMCP and MCP list it. With a context, targets become enums of what exists now."""
        properties = dict(self.schema["properties"])
        for field, values in (self.targets(context) if context is not None else {}).items():
            if 0 < len(values) <= MAX_ENUM:
                description = properties[field].get("description", "")
                properties[field] = {"type": "string", "enum": list(values), "description": description}
        return {
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "inputSchema": {**self.schema, "properties": properties},
            "annotations": {
                "readOnlyHint": self.read_only,
                "untrustedContentHint": self.untrusted,
                "consequentialHint": self.consequential,
            },
        }

    def check(self, context: C, arguments: BaseModel) -> None:
        """Refuse unless the tool is available and its targets exist. Hiding it was only a courtesy."""
        if refusal := self.unavailable(context) or self.objection(context, arguments):
            raise refusal
        for field, values in self.targets(context).items():
            value = getattr(arguments, field)
            if value is not None and value not in values:
                choices = ", ".join(values[:20])
                fix = f"Use one of: {choices}." if values else "There is none to choose now."
                raise Refusal("unknown_target", f"{field} cannot be {value!r} now.", fix)

    def run(self, context: C, raw: object) -> Reply:
        self.permit(context)
        arguments = self.read(raw)
        self.check(context, arguments)
        return self.handler(context, arguments)


class Toolset(Generic[C]):
    def __init__(
        self,
        *parts: "Toolset[C]",
        hints: Mapping[str, str] | None = None,
        forbidden: Forbidden[C] | None = None,
    ) -> None:
        """`hints` name, by refusal code, the tool that helps. Its own fix is in a person's words."""
        self._hints = hints or {}
        self._forbidden: Forbidden[C] = forbidden or (lambda context, name: None)
        self._tools: dict[str, Tool[C]] = {
            tool.name: replace(tool, forbidden=forbidden or tool.forbidden) for part in parts for tool in part
        }

    def __iter__(self) -> Iterator[Tool[C]]:
        return iter(self._tools.values())

    def add(
        self,
        title: str,
        *,
        unavailable: Callable[[C], Refusal | None] = lambda context: None,
        targets: Callable[[C], Mapping[str, Sequence[str]]] = lambda context: {},
        objection: Callable[[C, Any], Refusal | None] = lambda context, arguments: None,
        is_repeat: Callable[[C, Any], bool] = lambda context, arguments: False,
        read_only: bool = False,
        untrusted: bool = False,
        consequential: bool = False,
        human_only: bool = False,
    ) -> Callable[[Handler[C]], Handler[C]]:
        """Declare `handler(context, arguments)`. Its name, docstring and input type are the tool's.

        `objection` says why an argument will not do, where "not among the targets" would say too little.
        `is_repeat` spots a call whose work is already done: it reaches the handler, to get the same
        result, even though the tool is no longer available.
        """

        def declare(handler: Handler[C]) -> Handler[C]:
            parameter = list(inspect.signature(handler).parameters)[1]
            self._tools[handler.__name__] = Tool(
                name=handler.__name__,
                title=title,
                description=" ".join((handler.__doc__ or "").split()),
                input=get_type_hints(handler)[parameter],
                handler=handler,
                unavailable=unavailable,
                targets=targets,
                objection=objection,
                is_repeat=is_repeat,
                read_only=read_only,
                untrusted=untrusted,
                consequential=consequential,
                human_only=human_only,
                forbidden=self._forbidden,
            )
            return handler

        return declare

    def with_hint(self, refusal: Refusal) -> Refusal:
        fix = f"{refusal.fix} {self._hints.get(refusal.code, '')}".strip()
        return Refusal(refusal.code, refusal.message, fix, refusal.data)

    def find(self, name: str, actor: Actor = "agent") -> Tool[C]:
        if name not in self._tools:
            known = ", ".join(tool.name for tool in self if not tool.human_only)
            raise Refusal("unknown_tool", f"There is no tool {printable(name[:60])!r}.", f"Tools: {known}.")
        if self._tools[name].human_only and actor != "human":
            raise Refusal("human_only", f"Only the person can {name}.", "Ask them to do it on the page.")
        return self._tools[name]

    def listing(self, context: C) -> Json:
        """What an agent can call now, and why it cannot call the rest."""
        tools, absent = [], []
        for tool in self:
            if tool.human_only:
                continue
            if refusal := tool.forbidden(context, tool.name) or tool.unavailable(context):
                absent.append({"name": tool.name, "why": refusal.message, "fix": self.with_hint(refusal).fix})
            else:
                tools.append(tool.declaration(context))
        return {"tools": tools, "absent": absent}
