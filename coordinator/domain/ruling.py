"""Decisions about rules and locks. An agent may tighten; only the person may loosen."""

from coordinator.domain.events.setting import NeedLocked, NeedUnlocked, RuleRemoved, RuleSet
from coordinator.domain.rules import AnyRule
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event
from shared.offers import Offer
from shared.refusal import Refusal

MAX_RULES = 1_000


def set_rule(state: Workspace, rule: AnyRule, *, may_replace_persons: bool) -> list[Event]:
    old = state.rules.get(rule.id)
    if old and old.rule == rule:
        return []
    if old and old.by == "human" and not may_replace_persons:
        fix = "Add a stricter rule under a new id, or ask the person to change theirs on the page."
        raise Refusal("persons_rule", f"The rule {rule.id!r} is the person's.", fix)
    if not old and len(state.rules) >= MAX_RULES:
        raise Refusal("too_many_rules", f"A workspace has at most {MAX_RULES} rules.", "Remove one first.")
    before = old.rule.describe(state.scenario) if old else None
    return [RuleSet(rule=rule, text=rule.describe(state.scenario), before=before)]


def remove_rule(state: Workspace, rule_id: str) -> list[Event]:
    old = state.rules.get(rule_id)
    return [RuleRemoved(rule_id=rule_id, text=old.rule.describe(state.scenario))] if old else []


def lock(state: Workspace, need: str, offer: Offer | None) -> list[Event]:
    label, value = state.label(need), list(offer.key) if offer else None
    if need in state.locks:
        if state.locks[need].value == value:
            return []
        raise Refusal("locked", f"{label} is locked to another offer.", "Only the person can unlock it.")
    if offer is None and not state.scenario.need(need).optional:
        raise Refusal("nothing_to_lock", f"{label} has no offer to be locked to yet.", "Name an offer.")
    return [NeedLocked(target=need, label=f"{label} to “{offer.title}”" if offer else label, value=value)]


def unlock(state: Workspace, need: str) -> list[Event]:
    return [NeedUnlocked(target=need, label=state.label(need))] if need in state.locks else []
