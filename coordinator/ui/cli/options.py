"""Options that many commands take."""

from pathlib import Path

import click

from shared.folders import default_data


def _remember_json(ctx: click.Context, _: click.Parameter, value: bool) -> bool:
    ctx.meta["json"] = value  # The group prints refusals, and must know which form to use.
    return value


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=default_data,
    envvar="PLANPACT_DATA",
    help="The data folder. [env: PLANPACT_DATA]",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_remember_json, help="Print only JSON."
)
user_option = click.option("--user", metavar="NAME", help="For this member, not for you.")
url_option = click.option(
    "--url", envvar="PLANPACT_URL", help="The coordinator, with --token. [env: PLANPACT_URL]"
)
token_option = click.option(
    "--token", envvar="PLANPACT_TOKEN", help="The agent's token. [env: PLANPACT_TOKEN]"
)
