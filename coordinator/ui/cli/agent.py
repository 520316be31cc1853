"""Commands that act as the agent."""

from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option, token_option, url_option
from coordinator.ui.cli.output import print_envelope, print_json
from coordinator.ui.remote import Remote, parse_arguments


@click.command(epilog="Example: planpact tools w-1a2b3c4d5e")
@click.argument("workspace", metavar="ID")
@json_option
@data_option
@url_option
@token_option
def tools(workspace: str, as_json: bool, data: Path, url: str | None, token: str | None) -> None:
    """List the tools that an agent has now, and why the others are absent."""
    listing = Remote.as_agent(data, url, token).get(workspace, "/tools")
    if as_json:
        return print_json(listing)
    from coordinator.ui.cli.tables import print_table

    print_table(listing["tools"], "name", "description", title=f"Available in phase {listing['phase']}")
    return print_table(listing["absent"], "name", "why", "fix", title="Absent")


@click.command(epilog="""Example: planpact call w-1a2b3c4d5e request_approval '{"proposal_id": "A"}'""")
@click.argument("workspace", metavar="ID")
@click.argument("tool")
@click.argument("arguments", metavar="[JSON]", default="{}")
@json_option
@data_option
@url_option
@token_option
def call(
    workspace: str, tool: str, arguments: str, as_json: bool, data: Path, url: str | None, token: str | None
) -> None:
    """Call a tool as the agent and print its envelope."""
    click.get_current_context().meta["json"] = True
    print_envelope(Remote.as_agent(data, url, token).call(workspace, tool, parse_arguments(arguments)))


@click.command(epilog="Example: planpact mcp --workspace w-1a2b3c4d5e")
@click.option("--workspace", metavar="ID", help="Start in this workspace. Otherwise the agent opens one.")
@data_option
@url_option
@token_option
def mcp(workspace: str | None, data: Path, url: str | None, token: str | None) -> None:
    """Serve the agent's tools over MCP, on standard input and output."""
    import anyio

    from coordinator.ui.mcp.bridge import Bridge
    from coordinator.ui.mcp.server import PlanpactServer

    anyio.run(PlanpactServer(Bridge(lambda: Remote.as_agent(data, url, token), workspace)).run)
