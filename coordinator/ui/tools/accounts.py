"""Actions on people and their credentials. No agent's credential reaches them."""

import secrets
from datetime import timedelta
from decimal import Decimal

from babel.numbers import is_currency
from pydantic import Field

from coordinator.accounts.credentials import Kind
from coordinator.accounts.people import Name
from coordinator.app.services import HomeCall
from coordinator.domain.spending import Limit
from coordinator.scenario_file import WrittenDetails
from coordinator.ui.tools import addresses
from coordinator.ui.tools.inputs import Guarded
from shared.models import Json, Label, Model
from shared.money import major_units
from shared.protocol.offers import Currency
from shared.refusal import Refusal
from shared.tools.dispatch import OWNER, NoInput
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset
from shared.words import counted

tools = Toolset[HomeCall](addresses.tools)


class ForUser(Model):
    user: Name | None = Field(default=None, description="Someone else. Only the owner's terminal can say.")


class OfUser(Guarded):
    name: Name


class SetLimit(OfUser):
    amount: Decimal | None = Field(default=None, ge=0, le=10**12, description="Leave out for no limit.")
    currency: Currency | None = None
    approver: Name = Field(default=OWNER, description="Who must also approve a larger plan.")


class SaveDetails(Model):
    details: WrittenDetails = Field(description="They replace those saved before.")


class IssueToken(ForUser):
    name: Label = Field(default="", max_length=80, description="What journals will call the agent.")
    days: float | None = Field(default=None, gt=0, le=3650, description="It expires after this many.")


class RevokeToken(ForUser):
    name: Label


class EndSession(ForUser):
    name: Label | None = Field(default=None, description="Leave out to end all, with any unused links.")


def subject(call: HomeCall, arguments: ForUser) -> str:
    """Whom the action is for. An agent in the owner's browser must not be able to become someone else."""
    if arguments.user is None:
        return call.caller.person
    if call.caller.channel == "page":
        fix = "Leave out `user`, or use --user in the owner's terminal."
        raise Refusal("terminal_only", "Only the owner's terminal can act for a named person.", fix)
    return call.services.accounts.people.get(arguments.user).name


def confirm(call: HomeCall, passkey: Json | None, **decision: object) -> None:
    """The terminal can reset passkeys, so asking it for one would guard nothing."""
    if call.caller.channel == "page":
        call.services.guard.consent(call.caller, decision, passkey)


@tools.add("Invite a member", human_only=True)
def add_user(call: HomeCall, arguments: OfUser) -> Reply:
    """Add a member, and make the link with which they join. It works once, within 7 days."""
    accounts, name = call.services.accounts, arguments.name
    confirm(call, arguments.passkey, action="add_user", name=name)
    accounts.people.add(name)
    link = accounts.issue_link(name, "invitation")
    return Reply(f"Send {name} this link. It works once, within 7 days.", {"name": name, "link": link})


@tools.add("List people", human_only=True, read_only=True)
def list_users(call: HomeCall, arguments: NoInput) -> Reply:
    """List the owner and the members."""
    rows = [
        {
            "name": each.name,
            "role": "owner" if each.name == OWNER else "member",
            "limit": each.limit and each.limit.text,
            "approver": each.limit and each.limit.approver,
        }
        for each in call.services.accounts.people.all()
    ]
    return Reply(f"{counted(len(rows) - 1, 'member')}.", {"users": rows})


@tools.add("Remove a member", human_only=True)
def remove_user(call: HomeCall, arguments: OfUser) -> Reply:
    """End a member's access at once. Their workspaces, with every booking, pass to the owner."""
    people = call.services.accounts.people
    name = people.get(arguments.name).name
    confirm(call, arguments.passkey, action="remove_user", name=name)
    passed = people.remove(name)
    return Reply(f"Removed {name}. {counted(passed, 'workspace')} passed to you.", {"workspaces": passed})


@tools.add("Set a spending limit", human_only=True)
def set_limit(call: HomeCall, arguments: SetLimit) -> Reply:
    """Make someone's plans above an amount need a second approver, or lift their limit."""
    people = call.services.accounts.people
    name = people.get(arguments.name).name
    limit = _limit(arguments, people.get(arguments.approver).name)
    if limit and limit.approver == name:
        raise Refusal("invalid_input", f"{name} cannot be their own second approver.", "Name another.")
    confirm(call, arguments.passkey, action="set_limit", name=name, limit=limit and limit.as_json())
    people.set_limit(name, limit)
    if limit is None:
        return Reply(f"{name} has no spending limit.")
    return Reply(f"A plan of {name}'s above {limit.text} now also needs the approval of {limit.approver}.")


def _limit(arguments: SetLimit, approver: str) -> Limit | None:
    amount, currency = arguments.amount, arguments.currency
    if amount is None:
        return None
    if currency is None or not is_currency(currency):
        raise Refusal("invalid_input", "A limit needs a known currency.", "Give a code such as EUR or INR.")
    minor = amount / major_units(1, currency)
    if minor != int(minor):
        raise Refusal("invalid_input", f"{amount} has more decimals than {currency} does.", "Round it.")
    return Limit(amount=int(minor), currency=currency, approver=approver)


@tools.add("Save my details", human_only=True)
def save_details(call: HomeCall, arguments: SaveDetails) -> Reply:
    """Keep a name, email and the like, to be offered in the person's workspaces."""
    details = {name: value.strip() for name, value in arguments.details.items() if value.strip()}
    call.services.accounts.people.save_details(call.caller.person, details)
    return Reply("Saved. A workspace that needs them will offer them to you.")


@tools.add("Make a sign-in link", human_only=True)
def make_link(call: HomeCall, arguments: ForUser) -> Reply:
    """A link that signs one browser in, within 12 hours."""
    link = call.services.accounts.issue_link(subject(call, arguments))
    return Reply("Open this link to sign in. It works once.", {"link": link})


@tools.add("Issue a token", human_only=True)
def issue_token(call: HomeCall, arguments: IssueToken) -> Reply:
    """Make a token for an agent. It is shown this once, and it cannot approve."""
    name = arguments.name.strip() or f"agent-{secrets.token_hex(3)}"
    lifetime = timedelta(days=arguments.days) if arguments.days else None
    token = call.services.accounts.issue_token(subject(call, arguments), name, lifetime)
    origin = call.services.settings.origin
    data = {"name": name, "url": origin, "token": token, "mcp_url": f"{origin}/mcp"}
    return Reply(f"This is the token for {name}. Copy it now: it cannot be shown again.", data)


@tools.add("List tokens", human_only=True, read_only=True)
def list_tokens(call: HomeCall, arguments: ForUser) -> Reply:
    """List the tokens that still work."""
    return _list(call, arguments, "token")


@tools.add("Revoke a token", human_only=True)
def revoke_token(call: HomeCall, arguments: RevokeToken) -> Reply:
    """Stop a token from working, at once."""
    _revoke(call, subject(call, arguments), "token", arguments.name)
    return Reply(f"Revoked {arguments.name}.")


@tools.add("List sessions", human_only=True, read_only=True)
def list_sessions(call: HomeCall, arguments: ForUser) -> Reply:
    """List the browsers that are signed in."""
    return _list(call, arguments, "session")


@tools.add("End a session", human_only=True)
def end_session(call: HomeCall, arguments: EndSession) -> Reply:
    """Sign one browser out, or all of them."""
    person = subject(call, arguments)
    if arguments.name is None:
        _revoke(call, person, "link", None)
        _revoke(call, person, "invitation", None)
    return Reply(f"Ended {counted(_revoke(call, person, 'session', arguments.name), 'session')}.")


def _list(call: HomeCall, arguments: ForUser, kind: Kind) -> Reply:
    rows = [
        {
            "name": each.label,
            "user": each.person,
            "created": each.created_at.isoformat(),
            "expires": each.expires_at and each.expires_at.isoformat(),
        }
        for each in call.services.accounts.credentials.of(subject(call, arguments), kind)
    ]
    return Reply(f"{counted(len(rows), kind)}.", {f"{kind}s": rows})


def _revoke(call: HomeCall, person: str, kind: Kind, name: str | None) -> int:
    count = call.services.accounts.credentials.revoke(person, kind, name)
    if name is not None and not count:
        raise Refusal("not_found", f"{person} has no {kind} named {name!r}.", f"List the {kind}s to check.")
    return count
