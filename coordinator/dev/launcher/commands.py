"""`planpact up` and `planpact serve`."""

import signal
import sys
import webbrowser
from contextlib import nullcontext
from multiprocessing.connection import wait
from pathlib import Path

import click

from coordinator.dev.launcher.layout import COORDINATOR, NAMES, Layout
from coordinator.dev.launcher.machine import bypass_proxy, claimed
from coordinator.dev.launcher.servers import serve_site
from coordinator.dev.launcher.stack import running
from coordinator.settings import CLUSTER_SETTINGS, Cluster
from coordinator.ui.cli.options import data_option
from coordinator.ui.remote import Remote
from shared.refusal import Refusal

port_option = click.option(
    "--port",
    type=click.IntRange(1, 65535 - len(NAMES)),
    default=8400,
    envvar="PLANPACT_PORT",
    show_default=True,
    help="The coordinator's port. The other sites take the ports after it.",
)
origin_option = click.option(
    "--origin",
    envvar="PLANPACT_ORIGIN",
    callback=lambda context, option, origin: origin and origin.rstrip("/"),
    help="The coordinator's address behind a proxy.",
)


@click.command(epilog="Example: planpact up --port 9400 --no-browser")
@port_option
@click.option("--no-browser", is_flag=True, help="Only print the sign-in link.")
@origin_option
@data_option
def up(port: int, no_browser: bool, origin: str | None, data: Path) -> None:
    """Start the coordinator and every bundled site. Ctrl-C stops them all."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        with running(
            Layout(data, port, cluster=Cluster.from_environment(), public_origin=origin)
        ) as children:
            owner = Remote.as_owner(data)
            link = owner.act("make_link")["link"]
            click.echo(
                f"Planpact is ready, with {len(NAMES) - 1} sites on the ports after {port}. Data: {data}"
            )
            click.echo(f"Sign in: {link}")
            if not no_browser:
                webbrowser.open(owner.act("make_link")["link"])  # A link works once.
            wait([child.sentinel for child in children])
            raise Refusal(
                "stopped", "A server stopped.", "Run `planpact up` again; unfinished commits resume."
            )
    except KeyboardInterrupt:
        click.echo("Stopped.")


@click.command(epilog="Example: planpact serve internet")
@click.argument("name", type=click.Choice([*NAMES, "worker"]), metavar="NAME")
@port_option
@click.option(
    "--bind", default="127.0.0.1", envvar="PLANPACT_BIND", show_default=True, help="Address to listen on."
)
@click.option(
    "--internal-url",
    default=Layout.internal_url,
    envvar="PLANPACT_INTERNAL_URL",
    show_default=True,
    help="How the servers reach each other. {name} and {port} are filled in.",
)
@click.option(
    "--link-command",
    default=Layout.link_command,
    envvar="PLANPACT_LINK_COMMAND",
    help="The command that the signed-out page shows.",
)
@origin_option
@click.option("--listen-port", type=click.IntRange(1, 65535), help="For a replica: listen here instead.")
@data_option
def serve(
    name: str,
    port: int,
    bind: str,
    internal_url: str,
    link_command: str,
    origin: str | None,
    listen_port: int | None,
    data: Path,
) -> None:
    """Run one site alone: `coordinator`, a bundled site by name, or a cluster's `worker`."""
    cluster = Cluster.from_environment()
    layout = Layout(data, port, bind, internal_url, link_command, cluster, origin)
    bypass_proxy({host for site in NAMES for host in layout.internal_hosts(site)})
    if name != "worker":
        click.echo(
            f"Starting {name} at {layout.site(name).origin}. For a sign-in link, run `{link_command}`."
        )
        # Replicas may share a folder; the claim only keeps `up` away from it.
        with claimed(data, may_share=True) if name == COORDINATOR else nullcontext():
            return serve_site(layout, name, listen_port)
    if cluster is None:
        raise Refusal(
            "invalid_input", "A worker belongs to a cluster.", f"Set {' and '.join(CLUSTER_SETTINGS)}."
        )
    from coordinator.app.wiring import run_worker

    click.echo(f"Starting a worker for Temporal at {cluster.temporal_address}.")
    return run_worker(layout.settings())
