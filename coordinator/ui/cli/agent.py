"""Commands that act as the agent."""

from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option, site_option, token_option, url_option
from coordinator.ui.cli.output import print_envelope, print_json
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote, parse_arguments


@click.command(epilog="Example: planpact tools w-1a2b3c4d5e")
@click.argument("workspace", metavar="[ID]", required=False)
@site_option
@json_option
@data_option
@url_option
@token_option
def tools(
    workspace: str | None, site: str | None, as_json: bool, data: Path, url: str | None, token: str | None
) -> None:
    """List the tools that an agent has now, and why the others are absent. With no ID, the home page's."""
    listing = Remote.as_agent(data, url, token).at(site).get(workspace, "/tools")
    if as_json:
        return print_json(listing)
    title = (
        f"Available in phase {listing['phase']}" if "phase" in listing else "Available without a workspace"
    )
    print_table(listing["tools"], "name", "description", title=title)
    if listing["absent"]:
        print_table(listing["absent"], "name", "why", "fix", title="Absent")
    return None


@click.command(epilog="""Example: planpact call w-1a2b3c4d5e request_approval '{"proposal_id": "A"}'""")
@click.argument("words", metavar="[ID] TOOL [JSON]", nargs=-1, required=True)
@site_option
@json_option
@data_option
@url_option
@token_option
def call(
    words: tuple[str, ...], site: str | None, as_json: bool, data: Path, url: str | None, token: str | None
) -> None:
    """Call a tool as the agent and print its envelope. With no ID, a tool of the home page."""
    click.get_current_context().meta["json"] = True
    # A process's id can look like a tool's name, but then a tool follows it.
    has_tool_next = len(words) > 2 or (len(words) == 2 and words[1].isidentifier() and "_" in words[1])
    names_id = has_tool_next or not words[0].isidentifier()
    workspace, rest = (words[0], words[1:]) if names_id else (None, words)
    if len(rest) not in (1, 2):
        raise click.UsageError("Give one tool, and its arguments as one quoted JSON object.")
    arguments = parse_arguments(rest[1] if rest[1:] else "{}")
    envelope = Remote.as_agent(data, url, token).at(site).call(workspace, rest[0], arguments)
    if not workspace and not envelope["ok"] and envelope["error"]["code"] == "unknown_tool":
        envelope["error"]["fix"] += " For a workspace's tool, put the workspace's id before its name."
    print_envelope(envelope)
