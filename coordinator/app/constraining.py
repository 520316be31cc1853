"""Changing what a plan must satisfy. Whatever loosens it takes the person's consent."""

from collections.abc import Sequence

from coordinator.app.calendars import with_calendar
from coordinator.app.services import WorkspaceCall
from coordinator.domain import constraining
from coordinator.domain.evaluation import current_choices, problem_of
from coordinator.domain.proposing import find_offer
from coordinator.domain.rules import AnyRule
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import read_rule
from shared.journal.events import Event
from shared.models import Json
from shared.refusal import Refusal


def _read(call: WorkspaceCall, written: Json) -> AnyRule:
    state = call.state
    rule = read_rule(written, problem_of(state))
    directory, access = call.services.directory, call.services.accounts.access
    return with_calendar(directory, access, call.caller, rule, state.scenario, state.reservations)


def add_rule(call: WorkspaceCall, written: Json) -> AnyRule:
    rule = _read(call, written)
    call.change(lambda state: constraining.set_rule(state, rule, may_replace_persons=False))
    return rule


def set_rule(call: WorkspaceCall, written: Json, passkey: Json | None) -> AnyRule:
    rule = _read(call, written)
    is_replacing = rule.id in call.state.rules
    if is_replacing:
        consent(call, passkey, action="set_rule", rule=rule.as_json())
    call.change(lambda state: constraining.set_rule(state, rule, may_replace_persons=is_replacing))
    return rule


def remove_rule(call: WorkspaceCall, rule_id: str, passkey: Json | None) -> None:
    is_person = call.caller.actor == "human"
    if is_person:
        consent(call, passkey, action="remove_rule", rule=rule_id)
    call.change(lambda state: constraining.remove_rule(state, rule_id, may_remove_persons=is_person))


def relax(
    call: WorkspaceCall,
    written: Sequence[Json],
    dropped: Sequence[str],
    unlocked: Sequence[str],
    passkey: Json | None,
) -> None:
    """Several changes under one consent. All are made, or none."""
    state = call.state
    rules = [_read(call, each) for each in written]
    if len({*dropped, *(rule.id for rule in rules)}) < len(dropped) + len(rules):
        raise Refusal("invalid_input", "A rule is named twice.", "Change or remove each rule once.")
    _require_needs(state, unlocked)
    if unknown := [rule.id for rule in rules if rule.id not in state.rules]:
        raise Refusal("unknown_target", f"There is no rule {unknown[0]!r} to relax.", "Plan again.")
    changed = [rule.as_json() for rule in rules]
    consent(call, passkey, action="relax", rules=changed, remove=list(dropped), unlock=list(unlocked))
    call.change(
        lambda state: [
            *(e for rule in rules for e in constraining.set_rule(state, rule, may_replace_persons=True)),
            *(e for name in dropped for e in constraining.remove_rule(state, name, may_remove_persons=True)),
            *(e for need in dict.fromkeys(unlocked) for e in constraining.unlock(state, need)),
        ]
    )


def lock(call: WorkspaceCall, need: str, offer: str | None, provider: str | None) -> None:
    def decide(state: Workspace) -> list[Event]:
        if offer:
            return constraining.lock(state, need, find_offer(state, need, offer, provider))
        return [] if need in state.locks else constraining.lock(state, need, current_choices(state).get(need))

    call.change(decide)


def unlock(call: WorkspaceCall, need: str, passkey: Json | None) -> None:
    consent(call, passkey, action="unlock_need", need=need)
    call.change(lambda state: constraining.unlock(state, need))


def keep_as_it_is(call: WorkspaceCall, needs: Sequence[str] | None, passkey: Json | None) -> None:
    _require_needs(call.state, needs or ())
    consent(call, passkey, action="keep_as_it_is", needs=list(needs or call.state.shortfalls))
    call.change(lambda state: constraining.keep_as_it_is(state, needs))


def _require_needs(state: Workspace, needs: Sequence[str]) -> None:
    known = [need.id for need in state.scenario.needs]
    if unknown := [need for need in needs if need not in known]:
        raise Refusal(
            "unknown_target", f"There is no need {unknown[0]!r}.", f"Use one of: {', '.join(known[:20])}."
        )


def consent(call: WorkspaceCall, passkey: Json | None, **decision: object) -> None:
    call.services.guard.consent(call.caller, {"workspace": call.state.id, **decision}, passkey)
