"""Terminating is irreversible, so anyone may ask for it and only the person decides."""

from datetime import datetime

from providers.simulated.people.domain.staff import Employee
from providers.simulated.people.domain.state import Company, FormOpened, Terminated, TerminationForm
from shared.canonical import digest
from shared.journal import approvals
from shared.journal.events import Event
from shared.refusal import Refusal


def fingerprint(state: Company, form: TerminationForm) -> str:
    """Covers the whole file, so a decision is about it exactly as it was shown."""
    return digest({"desk": state.id, "file": state.staff[form.employee].as_json(), "reason": form.reason})


def request(state: Company, person: Employee, reason: str, now: datetime) -> list[Event]:
    """A corrected reason is a new request, so a click meant for the old wording confirms nothing."""
    waiting = state.open_form
    if waiting and waiting.employee != person.id:
        message = f"The form for {waiting.name} is still open."
        raise Refusal("form_open", message, "Wait until the person has decided on it.")
    if waiting and waiting.reason == reason:
        return []
    form = TerminationForm(employee=person.id, name=person.name, reason=reason)
    subject = f"terminating {person.name}"
    asked = approvals.request(state, subject, fingerprint(state, form), now, "the reason was corrected")
    return [FormOpened(form=form), *asked]


def confirm(state: Company, shown: str, how: approvals.How, now: datetime) -> list[Event]:
    if state.has_ended(shown, "used"):
        return []
    used = approvals.grant_and_use(state, shown, how, now)
    form = state.form
    assert form
    ended = Terminated(employee=form.employee, name=form.name, text=form.reason)
    return [*used, ended]


def decline(state: Company, shown: str, now: datetime) -> list[Event]:
    if state.has_ended(shown, "rejected"):
        return []
    return approvals.reject(state, shown, f"{state.form.name} stays" if state.form else "", now)


def react(state: Company, now: datetime) -> list[Event]:
    form, pending = state.form, state.pending
    if form and pending and fingerprint(state, form) != pending.fingerprint:
        return approvals.void(state, f"{form.name}'s file changed after the request")
    return approvals.expire(state, now)
