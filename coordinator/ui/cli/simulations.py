"""Commands for the bundled simulations."""

from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.output import print_json, report
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote
from shared.protocol.messages import FAULTS
from shared.refusal import Refusal

_FAULT_LIST = "\n".join(f"{name:18}{effect}" for name, effect in FAULTS.items())


@click.command(epilog=f"\b\n{_FAULT_LIST}\n\nExample: planpact fault internet slot-lost")
@click.argument("provider")
@click.argument("fault", type=click.Choice([*FAULTS, "clear"]), metavar="FAULT")
@click.option("--workspace", metavar="ID", help="Default: the newest.")
@json_option
@data_option
def fault(provider: str, fault: str, workspace: str | None, as_json: bool, data: Path) -> None:
    """Arm a fault for a provider's next confirm or cancel. `clear` removes it."""
    owner = Remote.as_owner(data)
    if workspace is None:
        newest = owner.act("list_workspaces", {"limit": 1})["workspaces"]
        if not newest:
            raise Refusal("no_workspace", "There is no workspace yet.", "Open one with `planpact new move`.")
        workspace = newest[0]["id"]
    envelope = owner.try_act("arm_fault", {"provider": provider, "fault": fault}, workspace)
    if not envelope["ok"] and envelope["error"]["code"] == "unknown_target":
        raise Refusal(
            "invalid_input", f"{workspace} has no simulated provider {provider!r}.", envelope["error"]["fix"]
        )
    report(envelope, as_json)


@click.command(epilog="Example: planpact bookings internet --json")
@click.argument("provider")
@click.option("--workspace", metavar="ID", help="Only this workspace's sandbox.")
@json_option
@data_option
def bookings(provider: str, workspace: str | None, as_json: bool, data: Path) -> None:
    """Show a bundled provider's own ledger of the coordinator's reservations."""
    scope = {"provider": provider, "workspace_id": workspace}
    ledger = Remote.as_owner(data).act("read_ledger", scope)["reservations"]
    columns = ("ref", "offer", "status")
    if as_json:
        print_json([{name: row[name] for name in columns} for row in ledger])
    else:
        print_table(ledger, *columns)
