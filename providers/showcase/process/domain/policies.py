"""What the person has ruled out. Every change passes here: edits, batches, undo and forks."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Literal, get_args

from pydantic import Field

from providers.showcase.process.domain.graph import Amount, Graph, Step
from providers.showcase.process.domain.proof import bands_above, find_breach, paying_steps
from shared.journal.locks import Lock
from shared.models import Model
from shared.refusal import Refusal

Lockable = Literal["name", "duration", "cost", "owner", "capacity"]
LOCKABLE = get_args(Lockable)


class Policies(Model):
    no_deletion: bool = Field(default=False, description="No step may be deleted.")
    approval_above: Amount | None = Field(
        default=None, description="Refunds above this amount must pass an approval step."
    )


def lock_target(step: str, field: str) -> str:
    return f"{step}.{field}"


def locked_fields(locks: Mapping[str, Lock], step: Step) -> list[str]:
    return [field for field in LOCKABLE if lock_target(step.id, field) in locks]


def locked_value(step: Step, field: str) -> list[object]:
    values = step.as_json()
    names = ["min_minutes", "max_minutes", "timing"] if field == "duration" else [field]
    return [values[name] for name in names]


def enforce(policies: Policies, locks: Mapping[str, Lock], before: Graph, after: Graph) -> None:
    """What binds everyone. `before` is the process as it stands, even where `after` is a fork."""
    _keep_locks(locks, before, after)
    # A batch could delete a step and give its id to one of another kind.
    kept = {(step.id, step.kind) for step in after.steps.values()}
    deleted = [step.name for step in before.steps.values() if (step.id, step.kind) not in kept]
    if policies.no_deletion and deleted:
        fix = "Keep the step and change it, or have the person allow deletion under Policies."
        raise Refusal("no_deletion", f"Steps may not be deleted, and this deletes {deleted[0]}.", fix)
    if policies.approval_above is not None:
        prove(after, policies.approval_above)


def _keep_locks(locks: Mapping[str, Lock], before: Graph, after: Graph) -> None:
    for target, lock in locks.items():
        key, field = target.split(".")
        old, new = before.steps[key], after.steps.get(key)
        repriced = field == "cost" and after.demand.currency != before.demand.currency
        if new is None or new.kind != old.kind or locked_value(new, field) != lock.value or repriced:
            name = old.name + (f", in {before.demand.currency}," if repriced else "")
            fix = "Leave it as it is and change something else, or have the person unlock it."
            raise Refusal("locked", f"The {field} of {name} is locked.", fix, {"value": lock.value})


def keep_premises(policies: Policies, before: Graph, after: Graph) -> None:
    """What binds an agent too: it could otherwise pass the proof by changing what the proof is about."""
    if policies.approval_above is None:
        return
    fix = "While the refund policy is on, only the person can do that, on the page."
    still_paying = paying_steps(after)
    for key in paying_steps(before):
        if key not in still_paying:
            message = f"This takes {before.steps[key].name} out of the refund policy's sight."
            raise Refusal("refund_policy", message, fix)
    owners = {key: before.steps[key].owner for key in before.of_kind("approval")}
    approvers = sorted(set(filter(str.strip, owners.values())))
    for step in map(after.step, after.of_kind("approval")):
        if step.owner != owners.get(step.id) and step.owner not in approvers:
            message = f"{step.name} would let {step.owner.strip() or 'anybody'} approve refunds."
            way = f" Or name an owner who approves now: {', '.join(approvers[:5])}." if approvers else ""
            raise Refusal("refund_policy", message, fix + way)
    old, new = before.demand, after.demand
    if new.min_amount > old.min_amount or new.max_amount < old.max_amount or new.currency != old.currency:
        raise Refusal("refund_policy", "This takes amounts out of the range that the policy covers.", fix)


def prove(graph: Graph, threshold: Decimal) -> None:
    breach = find_breach(graph, threshold)
    if breach is None:
        return
    limit, last = graph.money(threshold), graph.steps[breach.path[-1]]
    message = (
        f"Refunds above {limit} must pass an approval step, but one of {graph.money(breach.low)} "
        f"could go {graph.route(*breach.path)} without one."
    )
    fix = (
        f"Put an approval step on that path, or keep {graph.route(*breach.path[-2:])} for amounts up to "
        f"{limit} and send the rest to an approval step."
    )
    if not last.pays_refund:
        fix += " No step is marked as paying the refund, so every end counts until the person marks one."
    data = {"path": breach.path, "min_amount": str(breach.low), "max_amount": str(breach.high)}
    raise Refusal("refund_policy", message, fix, data)


def proof_statement(graph: Graph, threshold: Decimal) -> str:
    """What has been proved of a graph that `prove` accepts."""
    covered, paying = bands_above(graph, threshold), paying_steps(graph)
    if not covered:
        return f"No amount in the range is above {graph.money(threshold)}, so there is nothing to approve."
    if not paying:
        return "No step pays a refund yet. Each change will be checked."
    names = " or ".join(graph.steps[key].name for key in paying[:3]) + (" or others" if paying[3:] else "")
    span = f"above {graph.money(threshold)} and up to {graph.money(covered[-1].high)}"
    return f"Proved for every amount {span}: no path reaches {names} without an approval step."
