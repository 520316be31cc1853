"""An agent and a person who work towards a goal, and now and then get in their own way."""

from collections.abc import Callable, Sequence
from functools import partial

from coordinator.dev.chaos.chance import Chance
from coordinator.dev.chaos.market import Market
from coordinator.dev.chaos.node import Node
from coordinator.domain import approving, constraining, proposing, recording, settling
from coordinator.domain.conditions import Choices
from coordinator.domain.evaluation import current_choices, plan_of
from coordinator.domain.events.keys import KeyAccepted
from coordinator.domain.events.proposing import ProposalDiscarded
from coordinator.domain.events.setting import KeptAsItIs
from coordinator.domain.reservation import FELL_THROUGH, Reservation
from coordinator.domain.rules import Budget
from coordinator.domain.workspace import ProposalKind, Workspace
from shared.journal.approvals import LIFETIME
from shared.journal.entries import Actor
from shared.journal.events import Event

# A replacement is tried once; whatever it leaves behind is for the repair that follows it.
GOALS: Sequence[Sequence[ProposalKind]] = (
    ["plan"],
    ["plan", "undo"],
    ["plan", "replacement", "repair"],
    ["plan", "replacement", "undo"],
)
GOAL_WEIGHTS = (6, 2, 1, 1)


def _fell_through(reservation: Reservation) -> bool:
    return reservation.failure is not None and reservation.failure.code == FELL_THROUGH


class Users:
    def __init__(self, chance: Chance, nodes: Sequence[Node], workspace: str, market: Market) -> None:
        self._market = market
        self._chance = chance
        self._nodes = nodes
        self._workspace = workspace
        self.goals = list(chance.dice.choices(GOALS, GOAL_WEIGHTS)[0])
        self.approved: set[str] = set()
        """The fingerprints that the person has said yes to."""

    def meddlings(self) -> dict[str, Callable[[], bool]]:
        dice = self._chance.dice
        acts: dict[str, tuple[Actor, Callable[[Workspace], list[Event]]]] = {
            "revocation": ("human", lambda state: approving.revoke(state, "")),
            "lock": ("human", self._lock),
            "rule change": ("human", lambda state: self._set_budget(state, dice.randrange(10**6, 10**7))),
            "rival proposal": ("agent", self._rival),
            "discard": ("agent", self._discard),
            "repeated commit": ("agent", self._commit),
        }
        return {f"user: {name}": partial(self._meddle, name, *act) for name, act in acts.items()}

    def advance(self) -> None:
        """The next step towards the goal, on either coordinator."""
        node = self._chance.dice.choice(self._nodes)
        with node.running():
            state = self._accept_keys(node, node.load(self._workspace))
            if state.awaited and not (self._chance.stormy and self._chance.dice.random() < 0.4):
                state = self._ring(node, state)
            if state.doubts and self._chance.happens("hand settlement", 0.5):
                state = self._settle(node, state)
            if state.is_committing and (state.is_busy or not self._chance.happens("hand settlement", 0.3)):
                return
            if state.pending is None:
                self._propose(node, state)
            elif state.pending.status == "granted":
                node.store.change(state.id, "agent", self._commit)
            elif approving.holds_check(state).ok:
                request = state.pending
                self.approved.add(request.fingerprint)
                whole = "all or nothing" in self._chance.themes
                if whole:
                    self._market.outside.all_or_nothing.add(request.fingerprint)
                now = self._chance.now
                node.store.change(
                    state.id,
                    "human",
                    lambda s: approving.grant(s, request, "terminal", None, now, all_or_nothing=whole),
                )

    def _settle(self, node: Node, state: Workspace) -> Workspace:
        """The person rings the provider, and may get it wrong."""
        dice = self._chance.dice
        step = settling.unknown_step(state, dice.choice(state.doubts).need)
        is_right = dice.random() < 0.5
        booked = self._market.is_booked(step.ref) == is_right
        state = node.store.change(
            state.id, "human", lambda s: settling.settle(s, step, booked, "I rang.", "terminal", None)
        )
        self._chance.count(f"settled by hand: {'rightly' if is_right else 'wrongly'}")
        return state

    def _ring(self, node: Node, state: Workspace) -> Workspace:
        step = self._chance.dice.choice(state.awaited)
        word = recording.Word(self._market.telephone.ring(step))
        if self._chance.stormy and self._chance.dice.random() < 0.3:
            self._chance.count("by hand: recorded after the approval's time")
            self._chance.pass_time(LIFETIME.total_seconds() + 10)
        return node.store.change(
            state.id, "human", lambda s: recording.record(s, step, word, "terminal", None)
        )

    def _accept_keys(self, node: Node, state: Workspace) -> Workspace:
        def accept(now: Workspace) -> list[Event]:
            return [
                KeyAccepted(
                    provider=name,
                    key=key,
                    before=pinned.key,
                    capabilities=pinned.capabilities,
                    how="terminal",
                )
                for name, pinned in now.providers.items()
                if (key := self._market.shops[name].provider.key.public.text) != pinned.key
            ]

        return node.store.change(state.id, "human", accept) if accept(state) else state

    def _propose(self, node: Node, state: Workspace) -> None:
        if state.locks:
            state = node.store.change(
                state.id, "human", lambda s: [e for need in s.locks for e in constraining.unlock(s, need)]
            )
        if state.changed and not state.is_committing and self._chance.dice.random() < 0.5:
            kept = KeptAsItIs(needs=tuple(state.changed), text="Accepted the change")
            state = node.store.change(state.id, "human", lambda _: [kept])
        while self.goals and self._is_reached(state, self.goals[0]):
            self.goals.pop(0)
        if len(state.proposals) > (5 if self.goals else 0):
            state = node.store.change(state.id, "agent", self._discard)
        if not self.goals:
            return
        kind = self.goals.pop(0) if self.goals[0] == "replacement" else self.goals[0]
        if kind == "plan" and state.has_committed:
            kind = "repair"
        unlisted = [need for need in self._open_needs(state) if not state.listings.get(need)]
        if unlisted or self._chance.dice.random() < 0.1:
            state = node.reader.refresh(state, unlisted or None)
        choices = proposing.undone_choices(state) if kind == "undo" else self._choose(state, kind)
        node.store.change(state.id, "agent", lambda s: proposing.propose(s, kind, kind, choices))
        node.store.change(state.id, "agent", lambda s: self._request(s, kind, choices))

    def _is_reached(self, state: Workspace, goal: ProposalKind) -> bool:
        if state.doubts:
            return False
        if goal == "undo":
            return not plan_of(state, proposing.undone_choices(state)).steps
        return goal != "replacement" and not (self._open_needs(state) or self._cancellable(state))

    def _cancellable(self, state: Workspace) -> bool:
        return len(state.surplus) > len(state.stranded)

    def _open_needs(self, state: Workspace) -> list[str]:
        return [need.id for need in state.scenario.needs if need.id not in state.bookings]

    def _choose(self, state: Workspace, kind: ProposalKind) -> Choices:
        """Any offers will do, since it is the commit that is on trial and not the planner."""
        dice, choices = self._chance.dice, current_choices(state)
        lost = [each.offer for each in state.past_reservations.values() if _fell_through(each)]
        for need, listed in state.listings.items():
            others = [each.terms for each in listed if each.terms not in (choices.get(need), *lost)]
            is_unwanted = kind == "replacement" or need in state.changed
            may_change = need not in choices or (is_unwanted and not state.cancellation(choices[need]).final)
            if others and may_change:
                choices[need] = dice.choice(others)
        return choices

    def _meddle(self, name: str, actor: Actor, act: Callable[[Workspace], list[Event]]) -> bool:
        node = self._chance.dice.choice(self._nodes)
        with node.running():
            before = node.load(self._workspace)
            if before.is_committing:
                self._chance.tally[f"tried in mid-commit: {name}"] += 1
            elif self._chance.dice.random() < 0.75:  # Or few runs would get as far as a commit.
                return False
            return node.store.change(self._workspace, actor, act).version > before.version
        return False

    def _request(self, state: Workspace, kind: ProposalKind, choices: Choices) -> list[Event]:
        proposal = proposing.same_proposal(state, kind, choices)
        return approving.request(state, proposal, self._chance.now) if proposal else []

    def _commit(self, state: Workspace) -> list[Event]:
        return approving.start_commit(state, state.run.proposal, self._chance.now) if state.run else []

    def _discard(self, state: Workspace) -> list[Event]:
        return [ProposalDiscarded(proposal=name) for name in state.proposals]

    def _set_budget(self, state: Workspace, amount: int) -> list[Event]:
        return constraining.set_rule(state, Budget(id="cap", max=amount), may_replace_persons=True)

    def _lock(self, state: Workspace) -> list[Event]:
        choices = list((state.run.plan.choices if state.run else {}).items())
        return constraining.lock(state, *self._chance.dice.choice(choices)) if choices else []

    def _rival(self, state: Workspace) -> list[Event]:
        """Puts another proposal before the person if there is one, or else makes one."""
        others = [each for each in state.proposals.values() if not state.run or each.id != state.run.proposal]
        if others:
            return approving.request(state, self._chance.dice.choice(others), self._chance.now)
        return proposing.propose(state, "replacement", "rival", self._choose(state, "replacement"))
