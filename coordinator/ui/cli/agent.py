"""Commands that act as the agent."""

from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option, token_option, url_option
from coordinator.ui.cli.output import print_envelope, print_json
from coordinator.ui.remote import Remote, parse_arguments


@click.command(epilog="Example: planpact tools w-1a2b3c4d5e")
@click.argument("workspace", metavar="[ID]", required=False)
@json_option
@data_option
@url_option
@token_option
def tools(workspace: str | None, as_json: bool, data: Path, url: str | None, token: str | None) -> None:
    """List the tools that an agent has now, and why the others are absent. With no ID, the home page's."""
    listing = Remote.as_agent(data, url, token).get(workspace, "/tools")
    if as_json:
        return print_json(listing)
    from coordinator.ui.cli.tables import print_table

    title = f"Available in phase {listing['phase']}" if workspace else "Available without a workspace"
    print_table(listing["tools"], "name", "description", title=title)
    if listing["absent"]:
        print_table(listing["absent"], "name", "why", "fix", title="Absent")
    return None


@click.command(epilog="""Example: planpact call w-1a2b3c4d5e request_approval '{"proposal_id": "A"}'""")
@click.argument("words", metavar="[ID] TOOL [JSON]", nargs=-1, required=True)
@json_option
@data_option
@url_option
@token_option
def call(words: tuple[str, ...], as_json: bool, data: Path, url: str | None, token: str | None) -> None:
    """Call a tool as the agent and print its envelope. With no ID, a tool of the home page."""
    click.get_current_context().meta["json"] = True
    # A workspace's id has a hyphen, and a tool's name never has.
    workspace, rest = (None, words) if words[0].isidentifier() and len(words) < 3 else (words[0], words[1:])
    if len(rest) not in (1, 2):
        raise click.UsageError("Give one tool, and its arguments as one quoted JSON object.")
    arguments = parse_arguments(rest[1] if rest[1:] else "{}")
    envelope = Remote.as_agent(data, url, token).call(workspace, rest[0], arguments)
    if not workspace and not envelope["ok"] and envelope["error"]["code"] == "unknown_tool":
        envelope["error"]["fix"] += " For a workspace's tool, put the workspace's id before its name."
    print_envelope(envelope)


@click.command(epilog="Example: planpact mcp --workspace w-1a2b3c4d5e")
@click.option("--workspace", metavar="ID", help="The workspace of calls that name none.")
@data_option
@url_option
@token_option
def mcp(workspace: str | None, data: Path, url: str | None, token: str | None) -> None:
    """Serve the agent's tools over MCP, on standard input and output."""
    import anyio

    from coordinator.ui.mcp.bridge import Bridge
    from coordinator.ui.mcp.server import serve_stdio

    anyio.run(serve_stdio, Bridge(lambda: Remote.as_agent(data, url, token), workspace))
