"""Where each subcommand lives, with its line in the list, so that `--help` imports none of them."""

from typing import NamedTuple


class Listed(NamedTuple):
    target: str
    """Below `coordinator`."""
    summary: str


SECTIONS = {
    "Run": {
        "up": Listed("dev.launcher.commands:up", "Start the coordinator and every bundled site."),
        "serve": Listed("dev.launcher.commands:serve", "Run one site alone."),
        "demo": Listed("dev.demo:demo", "Play a whole story in this terminal."),
        "link": Listed("ui.cli.accounts:link", "Print a link that signs a browser in."),
    },
    "Plan": {
        "new": Listed("ui.cli.workspaces:new", "Open a workspace from a scenario or a file."),
        "list": Listed("ui.cli.workspaces:list_workspaces", "List workspaces, newest first."),
        "save": Listed("ui.cli.workspaces:save", "Write a workspace as a scenario file."),
        "export": Listed(
            "ui.cli.workspaces:export", "Write a project's task sheet, with its changes marked."
        ),
        "delete": Listed("ui.cli.workspaces:delete", "Delete a settled workspace."),
        "solve": Listed("ui.cli.workspaces:solve", "Plan a scenario file without booking."),
    },
    "As the agent": {
        "tools": Listed("ui.cli.agent:tools", "List the tools that an agent has now."),
        "call": Listed("ui.cli.agent:call", "Call a tool."),
        "mcp": Listed("dev.mcp_command:mcp", "Serve the tools over MCP."),
        "token": Listed("ui.cli.accounts:token", "Make, list or revoke agents' tokens."),
    },
    "As the person": {
        "approve": Listed("ui.cli.owner:approve", "Show the plan that awaits approval, and ask."),
        "settle": Listed("ui.cli.owner:settle", "Settle a step whose outcome is unknown."),
        "record": Listed("ui.cli.recording:record", "Record what you booked or cancelled yourself."),
        "act": Listed("ui.cli.owner:act", "Reject, revoke, set a rule, or any other action."),
    },
    "People and news": {
        "user": Listed("ui.cli.accounts:user", "Invite, list or remove members."),
        "sessions": Listed("ui.cli.accounts:sessions", "List signed-in browsers, or sign them out."),
        "passkey": Listed("ui.cli.passkeys:passkey", "Enrol, list or reset passkeys."),
        "notify": Listed("ui.cli.addresses:notify", "Notify a person when a plan needs them."),
        "webhook": Listed("ui.cli.addresses:webhook", "Post every workspace's news to an address."),
    },
    "Receipts": {
        "receipt": Listed("ui.cli.receipts:receipt", "Show what was booked and who approved."),
        "verify": Listed("ui.cli.verify:verify", "Check a receipt offline."),
        "keys": Listed("ui.cli.passkeys:keys", "The keys that receipts rely on."),
        "key": Listed("ui.cli.rotation:key", "Rotate the signing key."),
    },
    "Providers": {
        "connect": Listed("dev.connecting:connect", "Trust a provider, or a service that a file describes."),
        "disconnect": Listed("dev.connecting:disconnect", "Stop calling a connected provider."),
        "accept-key": Listed("ui.cli.owner:accept_key", "Go on with a provider that has lost its key."),
        "check-provider": Listed("dev.conformance.command:command", "Test a provider against the protocol."),
        "pretix": Listed(
            "dev.launcher.pretix_command:pretix", "Sell one event of a pretix shop as a provider."
        ),
    },
    "Simulations": {
        "fault": Listed("ui.cli.simulations:fault", "Make a simulated provider misbehave."),
        "bookings": Listed("ui.cli.simulations:bookings", "Show a simulated provider's own ledger."),
        "chaos": Listed("dev.chaos.command:chaos", "Simulate many commits under faults."),
    },
    "Data": {
        "backup": Listed("ui.cli.backups:backup", "Write the data folder to a file."),
        "restore": Listed("ui.cli.backups:restore", "Put a backup into an empty data folder."),
        "lost": Listed("ui.cli.backups:lost", "Find bookings that a restore has lost."),
        "copy-journal": Listed(
            "ui.cli.copy_journal:copy_journal", "Copy the journal and keys to PostgreSQL."
        ),
    },
}
COMMANDS = {name: listed for section in SECTIONS.values() for name, listed in section.items()}
