"""Decisions about rules and locks. An agent may tighten; only the person may loosen."""

from collections.abc import Sequence

from coordinator.domain.approving import commit_unsettled, outcome_unknown
from coordinator.domain.evaluation import current_choices
from coordinator.domain.events.proposing import ProposalDiscarded
from coordinator.domain.events.setting import KeptAsItIs, NeedLocked, NeedUnlocked, RuleRemoved, RuleSet
from coordinator.domain.rules import AnyRule
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event
from shared.protocol.offers import Offer
from shared.refusal import Refusal
from shared.words import listed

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


def remove_rule(state: Workspace, rule_id: str, *, may_remove_persons: bool) -> list[Event]:
    old = state.rules.get(rule_id)
    if old and old.by == "human" and not may_remove_persons:
        raise Refusal(
            "persons_rule", f"The rule {rule_id!r} is the person's.", "Ask them to remove it on the page."
        )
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


def keep_as_it_is(state: Workspace, needs: Sequence[str] | None) -> list[Event]:
    """Give up these needs' failed changes, and go without those that have nothing. Default: all failed."""
    if refusal := commit_unsettled(state):
        raise refusal
    current, shortfalls = current_choices(state), state.shortfalls
    is_decided = state.intents.keys() | current.keys()
    asked = [
        need for need in dict.fromkeys(needs or shortfalls) if need in shortfalls or need not in is_decided
    ]
    in_commit = {step.need for step in state.run.steps} if state.run and state.is_committing else set()
    unknown = in_commit | {each.need for each in state.doubts}
    if unknown.intersection(needs or asked) and (refusal := outcome_unknown(state)):
        raise refusal
    if not asked:
        return []
    if pinned := [need for need in asked if need not in current and need in state.locks]:
        raise Refusal("locked", f"{state.label(pinned[0])} is locked to an offer.", "Unlock it first.")
    sides = {
        "go without {}": [state.label(need) for need in asked if need not in current],
        "leave {} as it stands": [state.label(need) for need in asked if need in current],
    }
    text = "Chose to " + " and to ".join(
        words.format(listed(labels)) for words, labels in sides.items() if labels
    )
    # A draft that still works on these needs would hide the choice that was just made.
    overtaken = [
        ProposalDiscarded(proposal=each.id)
        for each in state.proposals.values()
        if (each in state.fresh_proposals or (state.run and each.id == state.run.proposal))
        and any(each.choices.get(need) != current.get(need) for need in asked)
    ]
    return [*overtaken, KeptAsItIs(needs=tuple(asked), text=text)]
