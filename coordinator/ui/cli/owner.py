"""Commands that act as the owner."""

import sys
from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.output import report
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote, parse_arguments
from shared.refusal import Refusal
from shared.tools.envelope import Envelope


@click.command(epilog="Example: planpact approve w-1a2b3c4d5e 9f86d081884c")
@click.argument("workspace", metavar="ID")
@click.argument("fingerprint")
@click.option("--yes", is_flag=True, help="Do not ask. Works only where a click would; recorded as scripted.")
@click.option(
    "--all-or-nothing", is_flag=True, help="If a booking fails, also cancel the others, up to the fees shown."
)
@json_option
@data_option
def approve(
    workspace: str, fingerprint: str, yes: bool, all_or_nothing: bool, as_json: bool, data: Path
) -> None:
    """Show the plan that awaits approval, and ask. The first 12 characters of FINGERPRINT are enough."""
    report(
        ask_and_approve(
            data, workspace, fingerprint, yes=yes, quiet=as_json and yes, all_or_nothing=all_or_nothing
        ),
        as_json,
    )


def ask_and_approve(
    data: Path,
    workspace: str,
    fingerprint: str,
    *,
    yes: bool,
    quiet: bool = False,
    all_or_nothing: bool = False,
) -> Envelope:
    # An answer piped in is no more a person's than --yes is.
    owner = Remote.as_owner(data, scripted=yes or not sys.stdin.isatty())
    shown = owner.act("show_request", {"fingerprint": fingerprint}, workspace)
    if not quiet:
        columns = ("do", "need", "provider", "title", "quantity", "when", "price", "terms")
        used = [column for column in columns if any(column in step for step in shown["steps"])]
        print_table(shown["steps"], *used, title=shown["title"], err=True)
        lines = [f"{step['need']}: {step['detail']}" for step in shown["steps"] if step["detail"]]
        lines += shown["details"]
        lines += [f"Rule: {rule}" for rule in shown["rules"]]
        lines += [f"NOTE  {line}" for line in shown["guarantees"]]
        lines += [f"CHANGED  {change}" for change in shown["changes"]]
        lines += [f"NOT KEPT: {problem}" for problem in shown["not_kept"]]
        lines += [f"Risk: {shown['risk']}"] if shown["risk"] else []
        lines += [f"ALL OR NOTHING: {line}" for line in shown["all_or_nothing"] if all_or_nothing]
        lines += ["", f"Total: {shown['total']}", f"Fingerprint: {shown['fingerprint']}", ""]
        click.echo("\n".join(f"  {line}" for line in lines), err=True)
    if not yes and not click.confirm("Approve exactly this plan?", err=True):
        raise Refusal("not_approved", "You did not approve.", "The request stays open.")
    return owner.try_act(
        "approve", {"fingerprint": shown["fingerprint"], "all_or_nothing": all_or_nothing}, workspace
    )


@click.command(epilog='Example: planpact settle w-1a2b3c4d5e internet --not-booked --reason "I rang them"')
@click.argument("workspace", metavar="ID")
@click.argument("need")
@click.option("--booked/--not-booked", default=None, help="Whether it stands at the provider now.")
@click.option("--reason", required=True, help="How you know. It goes in the receipt.")
@click.option("--yes", is_flag=True, help="Do not ask. Works only where a click would; recorded as scripted.")
@json_option
@data_option
def settle(
    workspace: str, need: str, booked: bool | None, reason: str, yes: bool, as_json: bool, data: Path
) -> None:
    """Settle a step whose outcome is unknown, on your own word. The provider is still asked."""
    if booked is None:
        raise click.UsageError("Say which it is: --booked or --not-booked.")
    owner = Remote.as_owner(data, scripted=yes or not sys.stdin.isatty())
    risk = "you would be left without it" if booked else "a repair could book it twice"
    question = f"Record {need} as {'booked' if booked else 'not booked'}? If that is wrong, {risk}."
    if not yes and not click.confirm(question, err=True):
        raise Refusal("not_settled", "You did not settle it.", "Nothing has changed.")
    report(
        owner.try_act("settle_step", {"need": need, "booked": booked, "reason": reason}, workspace), as_json
    )


@click.command(epilog="""Example: planpact act w-1a2b3c4d5e revoke '{"reason": "Wrong day"}'""")
@click.argument("workspace", metavar="ID")
@click.argument("action")
@click.argument("arguments", metavar="[JSON]", default="{}")
@json_option
@data_option
def act(workspace: str, action: str, arguments: str, as_json: bool, data: Path) -> None:
    """Act as the person: reject, revoke, set_rule, remove_rule, unlock_need, set_absence, or any tool."""
    # Only `approve`, `settle` and `record` ask first, so such a decision made here counts as scripted.
    owner = Remote.as_owner(data, scripted=action in ("approve", "settle_step", "record_step"))
    report(owner.try_act(action, parse_arguments(arguments), workspace), as_json)


# A key may begin with a hyphen.
@click.command(
    "accept-key",
    epilog="Example: planpact accept-key bikes KEY",
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("provider")
@click.argument("key")
@json_option
@data_option
def accept_key(provider: str, key: str, as_json: bool, data: Path) -> None:
    """Go on with a connected provider that has a new key. Get the new KEY from its operator."""
    owner = Remote.as_owner(data, scripted=not sys.stdin.isatty())
    if not click.confirm(f"Let the holder of this key speak for all your bookings at {provider}?", err=True):
        raise Refusal("not_approved", "You did not accept the key.", "Nothing has changed.")
    report(owner.try_act("accept_key", {"provider": provider, "key": key}), as_json)
