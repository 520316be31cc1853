"""The `planpact` command. Each subcommand is imported only when it runs, to keep `call` quick."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from coordinator.cli.output import exit_status
from shared.envelope import refused
from shared.refusal import Refusal

COMMANDS = {
    "up": "coordinator.launcher.commands:up",
    "serve": "coordinator.launcher.commands:serve",
    "demo": "coordinator.launcher.demo:demo",
    "link": "coordinator.cli.owner:link",
    "new": "coordinator.cli.workspaces:new",
    "list": "coordinator.cli.workspaces:list_workspaces",
    "delete": "coordinator.cli.workspaces:delete",
    "solve": "coordinator.cli.workspaces:solve",
    "tools": "coordinator.cli.agent:tools",
    "call": "coordinator.cli.agent:call",
    "mcp": "coordinator.cli.agent:mcp",
    "token": "coordinator.cli.owner:token",
    "approve": "coordinator.cli.owner:approve",
    "act": "coordinator.cli.owner:act",
    "passkey": "coordinator.cli.passkeys:passkey",
    "keys": "coordinator.cli.passkeys:keys",
    "receipt": "coordinator.cli.receipts:receipt",
    "verify": "coordinator.cli.receipts:verify",
    "fault": "coordinator.cli.simulations:fault",
    "bookings": "coordinator.cli.simulations:bookings",
    "pretix": "coordinator.launcher.pretix_command:pretix",
    "connect": "coordinator.cli.owner:connect",
    "disconnect": "coordinator.cli.owner:disconnect",
    "chaos": "coordinator.launcher.chaos.command:chaos",
    "copy-journal": "coordinator.cli.copy_journal:copy_journal",
    "check-provider": "coordinator.cli.check_provider:command",
}


@contextmanager
def _system_errors_as_refusals() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        message = f"{str(error.filename)[:200]} cannot be used: {error.strerror}."
        raise Refusal("invalid_input", message, "Check the path and its permissions.") from None


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(module), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _system_errors_as_refusals():
                return super().invoke(ctx)
        except Refusal as refusal:
            if ctx.meta.get("json"):
                click.echo(json.dumps(refused(refusal), ensure_ascii=False))
            else:
                click.echo(f"Error: {refusal.message}\n{refusal.fix}", err=True)
            ctx.exit(exit_status(refusal.code))


@click.group(cls=LazyGroup, name="planpact", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="planpact")
def main() -> None:
    """One plan across many sites: approved once, booked exactly once, repaired where it fails.

    \b
    Examples:
      planpact up                       start everything and open the page
      planpact demo move                play the whole story in this terminal
      planpact new move                 open a workspace and print its id
      planpact call ID create_proposal  act as the agent

    Exit status: 0 done, 1 refused or impossible, 2 bad input.
    """
