"""`kind = "mcp"`: the tools of an MCP server, at an address or started by a command."""

from typing import Self

from pydantic import Field, HttpUrl, model_validator

from providers.connectors.kind import Connector, Context, check_address, has_secret
from providers.connectors.mapped.connector import mapped_connector
from providers.connectors.mapped.credentials import standing_headers
from providers.connectors.mapped.mapping import Call, Mapping
from providers.connectors.mapped.mcp_session import Session, over_http, over_stdio
from providers.connectors.mapped.picking import Reply, Unclear
from providers.connectors.mapped.templates import Values, fill, names_in


class Settings(Mapping):
    url: HttpUrl | None = None
    moved_from: HttpUrl | tuple[str, ...] | None = None
    allow_http: bool = False
    command: tuple[str, ...] = ()
    token_variable: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")

    @model_validator(mode="after")
    def _calls_are_tools(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("url: give either this or command")
        if self.url:
            check_address(self.url, has_secret(self) and not self.allow_http)
        elif self.password or bool(self.token) != bool(self.token_variable):
            raise ValueError("token_variable: a command gets its secret from token_env, in this variable")
        for key, each in self.calls():
            if each.query or each.headers or each.body is not None:
                raise ValueError(f"{key}: a tool takes `arguments`, and no query, headers or body")
            if list(names_in(each.call)):
                raise ValueError(f"{key}.call: give a tool's name")
        if self.search.next and "page" not in self.search.uses:
            raise ValueError("search.arguments: send {page}, to get the page that `next` names")
        return self

    def service(self) -> str:
        return str(self.moved_from or self.url or self.command).rstrip("/")


def connect(settings: Settings, context: Context) -> Connector:
    if settings.url:
        session = Session(
            "url", over_http(str(settings.url), standing_headers(settings)), settings.timeout_seconds
        )
    else:
        secret = {str(settings.token_variable): settings.token.get_secret_value()} if settings.token else {}
        session = Session("command", over_stdio(settings.command, secret), settings.timeout_seconds)

    def send(key: str, call: Call, values: Values) -> Reply:
        return session.call(call.call, fill(call.arguments, values))

    def check_calls() -> None:
        """A tool says what it takes, so even the calls that would book can be checked."""
        schemas = session.tools()
        for key, each in settings.calls():
            if (schema := schemas.get(each.call)) is None:
                raise Unclear(f"{key}.call", f"there is no such tool, among {', '.join(schemas)[:300]}")
            if lacking := [name for name in schema.get("required", ()) if name not in each.arguments]:
                raise Unclear(f"{key}.arguments", f"{each.call} also needs {', '.join(lacking)[:200]}")
            taken = schema.get("properties")
            if taken and not schema.get("additionalProperties") and (odd := each.arguments.keys() - taken):
                raise Unclear(f"{key}.arguments", f"{each.call} does not take {', '.join(sorted(odd))}")

    return mapped_connector(settings, send, check_calls, session.close)
