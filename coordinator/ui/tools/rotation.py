"""Rotating the coordinator's signing key, and the data folder's tokens."""

from coordinator.adapters.providers.handover import Following
from coordinator.app.services import HomeCall
from coordinator.ui.tools.passkeys import outside_terminal
from shared.models import Id, Model
from shared.tools.dispatch import NoInput
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset
from shared.words import counted

tools = Toolset[HomeCall]()

_BEHIND: dict[Following, str] = {
    "unreachable": "Not answering, and told once they do",
    "unable": "Cannot follow, so will refuse bookings until their operators set the new key",
    "other_key": "Trust another key, so will refuse bookings until their operators set the new one",
}


class OfConnector(Model):
    provider: Id


@tools.add("Rotate the signing key", human_only=True, unavailable=outside_terminal)
def rotate_key(call: HomeCall, arguments: NoInput) -> Reply:
    """Replace the coordinator's signing key, and tell every provider. Old receipts still verify."""
    key = call.services.key.rotate().text
    sites = call.services.handover.tell_everyone()
    followed = counted(sum(each == "follows" for each in sites.values()), "site")
    lines = [f"The signing key is now {key}. {followed} followed."]
    for state, words in _BEHIND.items():
        if names := [name for name, each in sites.items() if each == state]:
            lines.append(f"{words}: {', '.join(names)}.")
    lines.append("Take a new backup: earlier ones hold the retired key.")
    return Reply(" ".join(lines), {"key": key, "sites": sites})


@tools.add("Rotate a connector's key", human_only=True, unavailable=outside_terminal)
def rotate_connector_key(call: HomeCall, arguments: OfConnector) -> Reply:
    """Replace the key with which a connector signs its answers. Accepting it takes what an approval takes."""
    name = arguments.provider
    key = call.services.directory.rotate_connector_key(name)
    accept = call.services.settings.command(f"accept-key {name} {key}")
    summary = f"{name} has a new key. To use it again, accept that on the home page, or run: {accept}"
    return Reply(summary, {"key": key})


@tools.add("Replace the data folder's tokens", human_only=True, unavailable=outside_terminal)
def replace_folder_tokens(call: HomeCall, arguments: NoInput) -> Reply:
    """Stop both tokens of the data folder from working, at once, and make two new ones."""
    accounts = call.services.accounts
    accounts.replace_folder_tokens()
    return Reply("Replaced.", {"agent_token": accounts.agent_token, "owner_token": accounts.owner_token})


@tools.add("List the signing keys", human_only=True, read_only=True)
def list_signing_keys(call: HomeCall, arguments: NoInput) -> Reply:
    """The coordinator's public key, and those that it has retired, newest first."""
    key, history = call.services.key.current()
    rows = [{"key": key.public.text, "retired_at": None}]
    rows += [
        {"key": each.key, "retired_at": each.succession().at.isoformat(timespec="seconds")}
        for each in reversed(history.retired)
    ]
    return Reply(f"{counted(len(rows), 'key')}.", {"keys": rows})
