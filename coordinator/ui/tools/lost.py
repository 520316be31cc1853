"""The owner's actions on what a restore may have lost."""

from coordinator.app.services import HomeCall
from coordinator.wording.lost import losses
from shared.models import Count, Model
from shared.refusal import Refusal
from shared.tools.dispatch import NoInput
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools = Toolset[HomeCall]()


class OfNotice(Model):
    number: Count


@tools.add("Find lost bookings", human_only=True)
def find_lost(call: HomeCall, arguments: NoInput) -> Reply:
    """Ask the providers for bookings that no workspace has, as after a restore."""
    call.services.handover.catch_up()
    silent, notices = call.services.lost.check(), call.services.lost.notices()
    texts = losses(notices)
    said = [f"{number}. {text}" for number, text in texts.items()]
    said += [f"{name} gave no list, and may have some. {cause}" for name, cause in silent.items()]
    rows = [{"number": number, "text": texts[number], **each.as_json()} for number, each in notices.items()]
    data = {"notices": rows, "silent": list(silent)}
    return Reply("\n".join(said) or "No provider lists a lost booking.", data)


@tools.add("Dismiss a notice of a loss", human_only=True)
def dismiss_lost(call: HomeCall, arguments: OfNotice) -> Reply:
    """Stop showing a notice of find_lost. A booking stays as it is."""
    if arguments.number not in call.services.lost.notices():
        fix = f"See `{call.services.settings.command('lost')}`."
        raise Refusal("not_found", f"There is no open notice {arguments.number}.", fix)
    call.services.lost.close(arguments.number, "human")
    return Reply(f"Dismissed notice {arguments.number}.")
