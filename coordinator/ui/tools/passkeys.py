"""Actions on passkeys and keys. No agent's credential reaches them."""

from contextlib import suppress

from pydantic import Field

from coordinator.accounts.passkeys import CODE_LIFETIME
from coordinator.accounts.proof import key_decision, key_name
from coordinator.app.services import HomeCall
from coordinator.ui.tools.accounts import ForUser, subject
from coordinator.ui.tools.inputs import Guarded
from shared.models import Id, Json, Label, Model
from shared.refusal import Refusal
from shared.tools.dispatch import OWNER, NoInput
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset
from shared.words import counted

tools = Toolset[HomeCall]()


class EnrolPasskey(Model):
    code: str = Field(max_length=40, description="From `planpact passkey enrol`.")
    label: Label = Field(default="My passkey", description="A name to tell it from others.")
    passkey: Json | None = Field(default=None, description="The browser's attestation.")


class AcceptKey(Guarded):
    provider: Id
    key: str = Field(pattern=r"^[A-Za-z0-9_-]{43}$", description="Its new public key, from its operator.")


def outside_terminal(call: HomeCall) -> Refusal | None:
    """An agent in the browser has the page's session, so the page cannot vouch for a new passkey."""
    if call.caller.channel == "terminal":
        return None
    return Refusal("terminal_only", "Only the owner's terminal can do this.", "See `planpact --help`.")


@tools.add("Issue an enrolment code", human_only=True, unavailable=outside_terminal)
def issue_passkey_code(call: HomeCall, arguments: ForUser) -> Reply:
    """Make the one-time code that lets a browser enrol a passkey."""
    code = call.services.guard.passkeys(subject(call, arguments)).issue_code()
    page = f"{call.services.settings.origin}/#passkeys"
    minutes = CODE_LIFETIME.seconds // 60
    summary = f"Open {page} and enter this code within {minutes} minutes: {code}"
    return Reply(summary, {"code": code, "page": page})


@tools.add("Enrol a passkey", human_only=True)
def enrol_passkey(call: HomeCall, arguments: EnrolPasskey) -> Reply:
    """Enrol a passkey with the one-time code."""
    call.services.guard.passkeys(call.caller.person).enrol(arguments.code, arguments.label, arguments.passkey)
    return Reply("The passkey is enrolled. From now on, nothing is approved without it.")


@tools.add("List passkeys", human_only=True, read_only=True)
def list_passkeys(call: HomeCall, arguments: ForUser) -> Reply:
    """List the enrolled passkeys."""
    person = subject(call, arguments)
    rows = [
        {
            "label": each.label,
            "enrolled": each.enrolled_at.date().isoformat(),
            "key": key_name(each.public_key),
        }
        for each in call.services.guard.passkeys(person).enrolled().values()
    ]
    needed = "your terminal" if person == OWNER else "a passkey"
    summary = f"No passkey is enrolled. A click approves simulated bookings; real ones need {needed}."
    if rows:
        labels = ", ".join(f"“{row['label']}”" for row in rows)
        summary = (
            f"Enrolled: {labels}. Approving, unlocking, changing a rule and connecting a provider need it."
        )
    return Reply(summary, {"passkeys": rows})


@tools.add("Remove every passkey", human_only=True, unavailable=outside_terminal)
def reset_passkeys(call: HomeCall, arguments: ForUser) -> Reply:
    """The way back from a lost passkey. Old receipts still verify."""
    call.services.guard.passkeys(subject(call, arguments)).reset()
    return Reply("Every passkey is removed. Enrol a new one with `planpact passkey enrol`.")


@tools.add("List public keys", human_only=True, read_only=True)
def list_keys(call: HomeCall, arguments: NoInput) -> Reply:
    """The public keys that this coordinator's receipts rely on. A simulation that is down is left out."""
    services = call.services
    current, history = services.key.current()
    keys = [("coordinator", current.public.text), *(("coordinator", each.key) for each in history.retired)]
    people = services.accounts.people.all() if call.caller.person == OWNER else []
    for person in dict.fromkeys([call.caller.person, *(each.name for each in people)]):
        enrolled = services.guard.passkeys(person).enrolled().values()
        keys += [("passkey", key_name(each.public_key)) for each in enrolled]
    for name in services.directory.sites():
        with suppress(Refusal):
            keys.append((name, services.directory.pin(name, "").key))
        keys += [(name, key) for key in sorted(services.directory.former_keys(name))]
    return Reply(f"{len(keys)} keys.", {"keys": [{"name": name, "key": key} for name, key in keys]})


@tools.add(
    "Accept a provider's new key",
    human_only=True,
    targets=lambda call: {"provider": list(call.services.directory.connected())},
)
def accept_key(call: HomeCall, arguments: AcceptKey) -> Reply:
    """Go on with a connected provider that has a new key. Its workspaces follow, and receipts say so."""
    name, key, guard = arguments.provider, arguments.key, call.services.guard
    consent = guard.consent(call.caller, key_decision(name, key), arguments.passkey, real=True)
    followed = call.services.workspaces.accept_key(name, key, consent)
    return Reply(f"{name} now has the key {key}. {counted(followed, 'workspace')} followed.")
