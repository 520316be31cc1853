"""The `planpact` command. Each subcommand is imported only when it runs, to keep `call` quick."""

import atexit
import gc
import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from coordinator.ui.cli.commands import COMMANDS, SECTIONS
from coordinator.ui.cli.options import with_data
from coordinator.ui.cli.output import exit_status
from shared.refusal import Refusal
from shared.tools.envelope import refused

# Imports make some 100,000 objects and no garbage. At Python's 700, collecting takes a tenth of a command.
ALLOCATIONS_PER_COLLECTION = 20_000


@contextmanager
def _system_errors_as_refusals() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        message = f"{str(error.filename)[:200]} cannot be used: {error.strerror}."
        is_taken = isinstance(error, FileExistsError)
        fix = "Give another name, or remove it first." if is_taken else "Check the path and its permissions."
        raise Refusal("invalid_input", message, fix) from None


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].target.split(":")
        command: click.Command = getattr(import_module(f"coordinator.{module}"), name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as unknown:  # Click suggests only commands that are already imported.
            raise click.NoSuchCommand(unknown.command_name, possibilities=COMMANDS, ctx=ctx) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), each.summary) for name, each in section.items()])

    def main(self, *args: Any, **kwargs: Any) -> Any:
        gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
        atexit.register(gc.freeze)  # Or Python walks every module once more, just before it exits.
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
