"""`planpact connect` and `planpact disconnect`."""

import os
import sys
from base64 import b64decode, b64encode
from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.output import report
from coordinator.ui.remote import Remote
from shared.connector_file import MAX_UPLOAD_BYTES, SHEETS, ConnectorFile
from shared.models import Json, validate
from shared.refusal import Refusal

MAX_FILE_BYTES = MAX_UPLOAD_BYTES // 2  # Base64 makes it longer.


@click.command(epilog="Example: planpact connect room.toml")
@click.argument("target", metavar="URL|FILE")
@click.option("--address", help="How the coordinator's server reaches URL, if that differs.")
@click.option("--draft", is_flag=True, help="FILE is an OpenAPI description: print a mapping to start from.")
@click.option("--timezone", help="For a spreadsheet that does not say, such as Europe/Berlin.")
@click.option("--currency", help="For a spreadsheet that does not say, such as EUR.")
@json_option
@data_option
def connect(
    target: str, address: str | None, draft: bool, as_json: bool, data: Path, **of_sheet: str | None
) -> None:
    """Trust the provider at URL, or the service that a connector FILE describes, so that plans can name it.

    FILE is TOML or a spreadsheet; `-` reads TOML from standard input.
    """
    settings = {key: value for key, value in of_sheet.items() if value}
    if settings and not target.lower().endswith(SHEETS):
        raise click.UsageError(f"--{min(settings)} goes with a spreadsheet.")
    if draft:
        from providers.connectors.mapped.draft import draft as drafted

        return click.echo(drafted(b64decode(_read(Path(target)))), nl=False)
    is_file = target == "-" or target.lower().endswith((".toml", *SHEETS)) or os.path.isfile(target)  # noqa: PTH113
    if "://" in target or not is_file:
        envelope = Remote.as_owner(data).try_act("connect_provider", {"url": target, "address": address})
    elif address:
        raise click.UsageError("--address goes with a URL, not with a file.")
    else:
        upload = _upload(Path(target)) | {"settings": settings}
        envelope = Remote.as_owner(data).try_act("connect_file", upload)
    return report(envelope, as_json)


def _upload(path: Path) -> Json:
    upload: Json = {"filename": "standard input" if str(path) == "-" else path.name, "content": _read(path)}
    file = validate(ConnectorFile, upload)
    upload["secrets"] = {name: os.environ[name] for name in file.variables().values() if name in os.environ}
    if not file.is_sheet and isinstance(named := file.table().get("file"), str):
        try:
            upload["attachment"] = _read(path.parent / named)
        except (OSError, ValueError):
            raise file.mistake(f"file: {named[:200]!r} cannot be read.") from None
    return upload


def _read(path: Path) -> str:
    with sys.stdin.buffer if str(path) == "-" else path.open("rb") as opened:
        content = opened.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise Refusal("too_large", f"{path.name} is larger than {MAX_FILE_BYTES:,} bytes.", "Split it.")
    return b64encode(content).decode()


@click.command(epilog="Example: planpact disconnect bikes")
@click.argument("provider")
@json_option
@data_option
def disconnect(provider: str, as_json: bool, data: Path) -> None:
    """Stop calling a connected provider. A connector's secrets are deleted."""
    report(Remote.as_owner(data).try_act("disconnect_provider", {"provider": provider}), as_json)
