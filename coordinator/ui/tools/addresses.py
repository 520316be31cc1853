"""Actions on where news is sent. The server calls there, so only the owner's terminal names a host."""

from urllib.parse import urlsplit

from pydantic import Field, HttpUrl

from coordinator.accounts.people import Name
from coordinator.adapters.outbox import Address, Backlog
from coordinator.app.services import HomeCall
from shared.models import Id, Json, Model
from shared.refusal import Refusal
from shared.tools.dispatch import OWNER, NoInput
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools = Toolset[HomeCall]()


class AddWebhook(Model):
    url: HttpUrl


class AddNotification(Model):
    url: str = Field(max_length=2000, description="An Apprise URL.")
    user: Name = OWNER


class SetMembersMail(Model):
    url: str | None = Field(max_length=2000, description="An Apprise mail URL. Null stops members' mail.")


class NotifyMe(Model):
    email: str = Field(default="", max_length=254, description="Leave out to stop.")


class RemoveAddress(Model):
    id: Id


def _terminal_only(call: HomeCall) -> Refusal | None:
    """An agent in the owner's browser can click whatever the page offers."""
    if call.caller.channel != "page":
        return None
    fix = "Use `planpact webhook` or `planpact notify`."
    return Refusal("terminal_only", "Only the owner's terminal says where news is sent.", fix)


@tools.add("Add a webhook", human_only=True, unavailable=_terminal_only)
def add_webhook(call: HomeCall, arguments: AddWebhook) -> Reply:
    """Post the news of every workspace to this address from now on, signed as Standard Webhooks."""
    added = call.services.announcer.add_webhook(str(arguments.url))
    return Reply(f"Added {added.id}. Its secret is {added.secret}", {"id": added.id, "secret": added.secret})


@tools.add("Add a notification address", human_only=True, unavailable=_terminal_only)
def add_notification(call: HomeCall, arguments: AddNotification) -> Reply:
    """Tell a person at this address when a request waits, a commit fails or a provider alters a booking."""
    person = call.services.accounts.people.get(arguments.user).name
    added = call.services.announcer.add_notification(person, arguments.url)
    return Reply(f"Added {added.id}, which notifies {person}.", {"id": added.id})


@tools.add("Let people choose their email", human_only=True, unavailable=_terminal_only)
def set_members_mail(call: HomeCall, arguments: SetMembersMail) -> Reply:
    """Name the mail server through which each person can have themselves notified."""
    call.services.announcer.own_mail.set_server(arguments.url)
    if arguments.url is None:
        return Reply("The email addresses that people gave are removed.")
    return Reply("Each person can now give their email address on the Account page.")


@tools.add("Notify me by email", human_only=True)
def notify_me(call: HomeCall, arguments: NotifyMe) -> Reply:
    """Be told at this email address when a request waits, a commit fails or a provider alters a booking."""
    email = arguments.email.strip()
    call.services.announcer.own_mail.choose(call.caller.person, email)
    return Reply(f"You will be notified at {email}." if email else "You will get no email.")


@tools.add("List addresses", human_only=True, read_only=True)
def list_addresses(call: HomeCall, arguments: NoInput) -> Reply:
    """List the webhooks and notification addresses, with what waits for each."""
    outbox = call.services.announcer.outbox
    backlogs = outbox.backlogs()
    rows = [_row(each, backlogs.get(each.id, Backlog())) for each in outbox.addresses()]
    is_open = call.services.announcer.own_mail.server is not None
    return Reply(f"Addresses: {len(rows)}.", {"addresses": rows, "has_mail_server": is_open})


@tools.add("Remove an address", human_only=True, unavailable=_terminal_only)
def remove_address(call: HomeCall, arguments: RemoveAddress) -> Reply:
    """Remove a webhook or a notification address, with whatever waits for it."""
    if not call.services.announcer.outbox.remove(arguments.id):
        raise Refusal("not_found", f"There is no address {arguments.id}.", "List them to check its id.")
    return Reply(f"Removed {arguments.id}.")


def _row(address: Address, backlog: Backlog) -> Json:
    """Any part of an Apprise URL may be a password, its host included."""
    to = address.url.partition(":")[0] if address.person else urlsplit(address.url).hostname
    return {
        "id": address.id,
        "user": address.person,
        "to": to,
        "waiting": backlog.waiting,
        "failure": backlog.failure,
    }
