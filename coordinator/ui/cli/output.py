"""Answers as JSON or as one line."""

import json

import click

from coordinator.ui.cli.options import with_data
from shared.tools.envelope import Envelope, raise_if_refused

_BAD_INPUT = frozenset({"invalid_input", "invalid_scenario", "too_large", "unknown_tool", "not_found"})


def exit_status(refusal_code: str) -> int:
    return 2 if refusal_code in _BAD_INPUT else 1


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False))


def print_envelope(envelope: Envelope) -> None:
    ctx = click.get_current_context()
    if not envelope["ok"]:
        envelope["error"]["fix"] = with_data(envelope["error"]["fix"], ctx)
    print_json(envelope)
    if not envelope["ok"]:
        ctx.exit(exit_status(envelope["error"]["code"]))


def report(envelope: Envelope, as_json: bool) -> None:
    if as_json:
        print_envelope(envelope)
    else:
        click.echo(raise_if_refused(envelope)["summary"])
