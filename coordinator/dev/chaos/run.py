"""One run: a storm, then calm in which everything must settle and the plan must finish, then the verdict."""

import traceback
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from coordinator.dev.chaos.chance import START, Chance
from coordinator.dev.chaos.market import Market
from coordinator.dev.chaos.network import Network
from coordinator.dev.chaos.node import FaultyJournal, Node
from coordinator.dev.chaos.oracle import Violation, judge
from coordinator.dev.chaos.users import Users
from coordinator.domain.events.setting import WorkspaceOpened
from coordinator.domain.scenario import Need, Scenario
from coordinator.domain.workspace import Workspace
from shared.journal.sqlite import SqliteJournal
from shared.protocol.signing import SigningKey, new_private_key

NEEDS = (1, 1, 1, 2, 2, 3)
STORM_TURNS = (4, 8, 12)
TURNS_TO_BOOK = 3
CALM_TURNS = 40
# Just past a cancel mandate, a confirm mandate, and a hold or an approval.
PAUSES = (25, 70, 600, 910)


class Report(NamedTuple):
    violations: list[Violation]
    tally: Counter[str]
    trace: list[str]


class Bench:
    """The keys and databases that consecutive runs share. No run's course depends on them."""

    def __init__(self) -> None:
        self.key = SigningKey(new_private_key())
        self.journal = SqliteJournal(None)
        self.market = Market(self.key.public)
        self.runs = 0

    def play(self, seed: int, *, traced: bool = False) -> Report:
        run = Run(self, seed)
        try:
            violations = run.play()
        except Exception:
            violations = [Violation("raised", traceback.format_exc(limit=-4))]
        trace = list(run.trace()) if traced else []
        self.journal.delete(run.id, self.journal.version(run.id))
        return Report(violations, run.chance.tally, trace)


class Run:
    def __init__(self, bench: Bench, seed: int) -> None:
        bench.runs += 1
        self.id = f"w-{bench.runs}"
        self.chance = chance = Chance(seed)
        self._market = market = bench.market
        self._network = Network(chance, market)
        self._journal = FaultyJournal(bench.journal.db, chance)
        self._nodes = [Node(chance, self._journal, bench.key, self._network) for _ in range(2)]
        self._users = Users(chance, self._nodes[: chance.dice.choice((1, 1, 2))], self.id)
        parties = market.open(chance, self.id, chance.dice.choice(NEEDS))
        needs = tuple(
            Need(id=f"{each.name}-visit", label=each.name, providers=(each.name,)) for each in parties
        )
        scenario = Scenario(
            name="chaos", title="Chaos", currency="USD", timezone="UTC", today=START.date(), needs=needs
        )
        opened = WorkspaceOpened(
            scenario=scenario, rules=(), parties=parties, coordinator_key=bench.key.public.text
        )
        self._nodes[0].store.change(self.id, "human", lambda _: [opened])
        chance.interruptions = {
            **self._users.meddlings(),
            "second coordinator drives": partial(self._drive, self._nodes[1]),
            "long pause": self._pause,
            "message: lands out of order": self._network.deliver_straggler,
            "message: mandate misused": self._network.misuse_mandate,
            "provider: fault armed": market.arm_fault,
            "provider: sold to another customer": market.sell_to_another,
        }

    def play(self) -> list[Violation]:
        chance = self.chance
        # A storm that began with the first plan would mostly be over before anything was cancelled.
        if len(self._users.goals) > 1 and chance.dice.random() < 0.75:
            self._take_turns(TURNS_TO_BOOK)
        chance.stormy = True
        if chance.dice.random() < 0.3:
            chance.tally["provider: fault armed"] += self._market.arm_fault()
        self._take_turns(chance.dice.choice(STORM_TURNS))
        chance.stormy = False
        chance.note("The faults stop.")
        self._market.recover()
        if not self._take_turns(CALM_TURNS):
            return [Violation("stuck", f"Still {self._state().phase} long after the faults stopped.")]
        while self._network.deliver_straggler():
            chance.tally["message: lands after the end"] += 1
        state = self._state()
        self._count_outcomes(state)
        return judge(self._market.rows(), self._journal.read(self.id), self._users.approved, state)

    def _take_turns(self, turns: int) -> bool:
        """Whether the goals were reached with nothing left to do."""
        for _ in range(turns):
            version = self._journal.version(self.id)
            self._users.advance()
            self.chance.interrupt()
            self._nodes[0].sweep()
            state = self._state()
            if not (self._users.goals or state.wake_at() or state.is_committing):
                return True
            idle = 1 if state.version > version else 11 if self._users.goals or state.authority else 300
            self.chance.pass_time(idle)
        return False

    def _state(self) -> Workspace:
        return self._nodes[0].store.load(self.id)

    def _drive(self, node: Node) -> bool:
        is_due = bool(self._journal.due(self.chance.now.timestamp()))
        node.sweep()
        return is_due

    def _pause(self) -> bool:
        self.chance.pass_time(self.chance.dice.choice(PAUSES))
        return True

    def _count_outcomes(self, state: Workspace) -> None:
        tally = self.chance.tally
        tally.update(
            f"commit: {state.proposal(name).kind} {run.stage}" for name, run in state.commits.items()
        )
        for each in (state.past_reservations | state.reservations).values():
            cause = f" ({each.failure.code})" if each.failure and each.status == "released" else ""
            tally[f"ref: {each.status}{cause}"] += 1

    def trace(self) -> Iterator[str]:
        for moment, text in self.chance.trace:
            yield f"{(moment - START).total_seconds():8.1f}s  {text}"
        for stamp, event in self._nodes[0].store.history(self.id):
            yield f"entry {stamp.seq:3}  {stamp.actor}: {event.describe().text}"
