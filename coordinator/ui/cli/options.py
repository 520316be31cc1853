"""Options that many commands take."""

import re
from pathlib import Path

import click

from shared.folders import default_data


def _remember_json(ctx: click.Context, _: click.Parameter, value: bool) -> bool:
    ctx.meta["json"] = value  # The group prints refusals, and must know which form to use.
    return value


def _remember_data(ctx: click.Context, _: click.Parameter, value: Path) -> Path:
    if ctx.get_parameter_source("data") is click.core.ParameterSource.COMMANDLINE:
        ctx.meta["data"] = value
    return value


def with_data(fix: str, ctx: click.Context) -> str:
    """The commands that a refusal quotes, with the --data that this one was given, if they take it."""
    if "data" not in ctx.meta:
        return fix
    from coordinator.settings import Settings  # Slow to import, and only a refusal needs it.

    def rewrite(quoted: re.Match[str]) -> str:
        command: click.Command | None = ctx.find_root().command
        for word in quoted[1].split():
            if isinstance(command, click.Group):
                command = command.get_command(ctx, word)
        takes_it = command and any(each.name == "data" for each in command.params)
        is_lacking = takes_it and "--data" not in quoted[1]
        return f"`{Settings(ctx.meta['data']).command(quoted[1])}`" if is_lacking else quoted[0]

    return re.sub(r"`planpact ([^`]+)`", rewrite, fix)


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=default_data,
    envvar="PLANPACT_DATA",
    callback=_remember_data,
    help="The data folder. [env: PLANPACT_DATA]",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_remember_json, help="Print only JSON."
)
site_option = click.option(
    "--site",
    metavar="NAME",
    help="Work at a bundled site, such as `process`, and not at the coordinator.",
)
user_option = click.option("--user", metavar="NAME", help="For this member, not for you.")
url_option = click.option(
    "--url", envvar="PLANPACT_URL", help="The coordinator, with --token. [env: PLANPACT_URL]"
)
token_option = click.option(
    "--token", envvar="PLANPACT_TOKEN", help="The agent's token. [env: PLANPACT_TOKEN]"
)
