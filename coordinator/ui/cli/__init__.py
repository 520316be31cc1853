"""The `planpact` command. Each subcommand is imported only when it runs, to keep `call` quick."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from coordinator.ui.cli.options import with_data
from coordinator.ui.cli.output import exit_status
from shared.refusal import Refusal
from shared.tools.envelope import refused

COMMANDS = {
    "up": "coordinator.dev.launcher.commands:up",
    "serve": "coordinator.dev.launcher.commands:serve",
    "demo": "coordinator.dev.demo:demo",
    "link": "coordinator.ui.cli.accounts:link",
    "new": "coordinator.ui.cli.workspaces:new",
    "list": "coordinator.ui.cli.workspaces:list_workspaces",
    "save": "coordinator.ui.cli.workspaces:save",
    "export": "coordinator.ui.cli.workspaces:export",
    "delete": "coordinator.ui.cli.workspaces:delete",
    "solve": "coordinator.ui.cli.workspaces:solve",
    "tools": "coordinator.ui.cli.agent:tools",
    "call": "coordinator.ui.cli.agent:call",
    "mcp": "coordinator.dev.mcp_command:mcp",
    "token": "coordinator.ui.cli.accounts:token",
    "user": "coordinator.ui.cli.accounts:user",
    "sessions": "coordinator.ui.cli.accounts:sessions",
    "approve": "coordinator.ui.cli.owner:approve",
    "settle": "coordinator.ui.cli.owner:settle",
    "record": "coordinator.ui.cli.recording:record",
    "act": "coordinator.ui.cli.owner:act",
    "passkey": "coordinator.ui.cli.passkeys:passkey",
    "keys": "coordinator.ui.cli.passkeys:keys",
    "notify": "coordinator.ui.cli.addresses:notify",
    "webhook": "coordinator.ui.cli.addresses:webhook",
    "receipt": "coordinator.ui.cli.receipts:receipt",
    "verify": "coordinator.ui.cli.receipts:verify",
    "fault": "coordinator.ui.cli.simulations:fault",
    "bookings": "coordinator.ui.cli.simulations:bookings",
    "pretix": "coordinator.dev.launcher.pretix_command:pretix",
    "connect": "coordinator.dev.connecting:connect",
    "accept-key": "coordinator.ui.cli.owner:accept_key",
    "disconnect": "coordinator.dev.connecting:disconnect",
    "chaos": "coordinator.dev.chaos.command:chaos",
    "backup": "coordinator.ui.cli.backups:backup",
    "restore": "coordinator.ui.cli.backups:restore",
    "copy-journal": "coordinator.ui.cli.copy_journal:copy_journal",
    "check-provider": "coordinator.dev.conformance.command:command",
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

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Windows gives a pipe its legacy code page, in which "₹" would fail after the work was done.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _system_errors_as_refusals():
                return super().invoke(ctx)
        except Refusal as refusal:
            refusal.fix = with_data(refusal.fix, ctx)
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
