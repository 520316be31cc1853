"""`planpact pretix`: serve one event of a pretix server as a provider."""

import os
from functools import partial
from pathlib import Path
from urllib.parse import quote

import click
from pydantic import Field, HttpUrl

from coordinator.dev.launcher.servers import serve_app
from coordinator.ui.cli.options import data_option
from providers.connectors.pretix.seller import Seller
from providers.connectors.pretix.settings import Settings
from providers.connectors.pretix.site import create_app
from shared.models import Id, Model, validate
from shared.protocol.messages import HOLD_SECONDS
from shared.protocol.site_config import SiteConfig
from shared.refusal import Refusal

TOKEN_VARIABLE = "PRETIX_TOKEN"


class _Place(Model):
    name: Id
    coordinator: HttpUrl
    coordinator_key: str | None = Field(pattern=r"^[A-Za-z0-9_-]{43}$")


@click.command(
    context_settings={"show_default": True},
    epilog="Example: planpact pretix --url https://pretix.eu --organizer club --event gigs",
)
@click.option("--url", required=True, help="The pretix server.")
@click.option("--organizer", required=True, help="The organizer's short name, as in the shop's address.")
@click.option("--event", required=True, help="The event's short name, as in the shop's address.")
@click.option(
    "--token-file",
    type=click.Path(path_type=Path),
    help=f"A file that holds a team's API token. Without it, the token is read from {TOKEN_VARIABLE}.",
)
@click.option("--email", help="The buyer's address. pretix sends the tickets there.")
@click.option("--name", default="pretix", help="What scenarios call this provider.")
@click.option("--language", default="en", help="The language to prefer for names.")
@click.option("--sales-channel", default="web", help="The pretix sales channel to sell on.")
@click.option("--cancel-fee-percent", default=0, help="The part of the price that is kept on cancelling.")
@click.option("--hold-seconds", default=HOLD_SECONDS, help="How long an unpaid order keeps its seats.")
@click.option("--port", type=click.IntRange(1, 65535), default=8450, help="The site's port, on 127.0.0.1.")
@click.option("--coordinator", default=SiteConfig.coordinator_origin, help="The coordinator to trust.")
@click.option("--coordinator-key", help="Pins its key. Without this, the key is read from --coordinator.")
@data_option
def pretix(
    token_file: Path | None,
    name: str,
    port: int,
    coordinator: str,
    coordinator_key: str | None,
    data: Path,
    **options: object,
) -> None:
    """Sell one event of a pretix ticket shop as a provider. Its orders are real."""
    place = validate(_Place, {"name": name, "coordinator": coordinator, "coordinator_key": coordinator_key})
    settings = validate(Settings, {**options, "token": _read_token(token_file)})
    server = quote(f"{settings.url.host}_{settings.url.port}")
    config = SiteConfig(
        name=place.name,
        origin=f"http://127.0.0.1:{port}",
        # One folder an event, so that a ref is never looked up in an event that it was not booked in.
        data=data / "pretix" / server / settings.organizer / settings.event,
        coordinator_origin=str(place.coordinator).rstrip("/"),
        coordinator_key=place.coordinator_key,
    )
    click.echo(Seller(config.name, settings).describe())
    click.echo(f"Starting at {config.origin}. To use it in plans: planpact connect {config.origin}")
    serve_app(partial(create_app, config, settings), "127.0.0.1", port, name)


def _read_token(file: Path | None) -> str:
    """There is no option for the token itself, because anyone on the machine can list a command line."""
    fix = f"Put a pretix team's API token in {TOKEN_VARIABLE}, or in a text file named by --token-file."
    try:
        token = file.read_text("utf-8-sig") if file else os.environ.get(TOKEN_VARIABLE, "")
    except (OSError, UnicodeError):
        # The name is left out, in case the token itself was given in its place.
        raise Refusal("invalid_input", "The token file cannot be read as text.", fix) from None
    if not token.strip():
        raise Refusal("invalid_input", "There is no pretix token.", fix)
    return token.strip()
