"""One run: a storm, then calm in which everything must settle and the plan must finish, then the verdict."""

import logging
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from coordinator.dev.chaos.business import LAG_SECONDS, Outage
from coordinator.dev.chaos.chance import BY_HAND, START, Chance
from coordinator.dev.chaos.market import Market
from coordinator.dev.chaos.network import Network
from coordinator.dev.chaos.node import FaultyJournal, Node
from coordinator.dev.chaos.oracle import Violation, judge
from coordinator.dev.chaos.users import Users
from coordinator.domain.effects import looks
from coordinator.domain.events.setting import WorkspaceOpened
from coordinator.domain.scenario import Need, Scenario
from coordinator.domain.workspace import Workspace
from shared.journal.sqlite import SqliteJournal
from shared.protocol.signing import SigningKey, new_private_key

NEEDS = (1, 1, 1, 2, 2, 3)
BATCHED_EVERY = 4
"""In one run of so many, one provider sells to every need, and so gets its calls in batches."""
STORM_TURNS = (4, 8, 12)
TURNS_TO_BOOK = 3
CALM_TURNS = 40
# Just past a cancel mandate, a confirm mandate, and a hold or an approval.
PAUSES = (25, 70, 600, 910)
# Within a find's lag, within a mandate's life, and past both.
RESTORE_SECONDS = (1, 20, 120)
CARRY_ON = ("providers.kit.gateway", "providers.kit.attempts", "coordinator.app.reconciler")


class Report(NamedTuple):
    violations: list[Violation]
    tally: Counter[str]
    trace: list[str]


@contextmanager
def _swallowed_errors() -> Iterator[list[Violation]]:
    """The kit and the reconciler log an exception and carry on. Only a business's outage is expected."""
    found = []

    def note(record: logging.LogRecord) -> bool:
        if record.exc_info and not isinstance(error := record.exc_info[1], Outage):
            found.append(Violation("raised", "".join(traceback.format_exception(error, limit=-4))))
        return False

    loggers = [logging.getLogger(name) for name in CARRY_ON]
    for logger in loggers:
        logger.addFilter(note)
    try:
        yield found
    finally:
        for logger in loggers:
            logger.removeFilter(note)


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
            with _swallowed_errors() as errors:
                violations = run.play() + errors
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
        self._users = Users(chance, self._nodes[: chance.dice.choice((1, 1, 2))], self.id, market)
        count = chance.dice.choice(
            NEEDS[3:] if chance.themes & {"after", "all or nothing", BY_HAND} else NEEDS
        )
        parties = market.open(chance, self.id, count, self._journal.written)
        ids = [f"{each.name}-visit" for each in parties]
        sellers = parties[:1] * count if seed % BATCHED_EVERY == 0 else parties
        after = dict(pairwise(chance.dice.sample(ids, count))) if "after" in chance.themes else {}
        needs = tuple(
            Need(
                id=need,
                label=each.name,
                providers=(seller.name,),
                after=(after[need],) if need in after else (),
            )
            for need, each, seller in zip(ids, parties, sellers, strict=True)
        )
        scenario = Scenario(
            name="chaos", title="Chaos", currency="USD", timezone="UTC", today=START.date(), needs=needs
        )
        opened = WorkspaceOpened(
            scenario=scenario, rules=(), parties=parties, coordinator_key=bench.key.public.text
        )
        self._nodes[0].store.change(self.id, "human", lambda _: [opened])
        chance.pass_time(1)
        self._is_watched = bool(chance.themes - {"after", "all or nothing"})
        self._may_restore = True
        chance.interruptions = {
            **self._users.meddlings(),
            "second coordinator drives": partial(self._drive, self._nodes[1]),
            "long pause": self._pause,
            "message: lands out of order": self._network.deliver_straggler,
            "message: mandate misused": self._network.misuse_mandate,
            "provider: fault armed": market.arm_fault,
            "provider: sold to another customer": market.sell_to_another,
        }
        if self._is_watched:
            chance.interruptions["look-up brings news"] = partial(self._nodes[1].look, self.id)
        if "withdrawals and changes" in chance.themes:
            chance.interruptions["provider: strikes in mid-call"] = market.strike

    def play(self) -> list[Violation]:
        chance = self.chance
        # A storm that began with the first plan would mostly be over before anything was cancelled.
        if len(self._users.goals) > 1 and chance.dice.random() < 0.75:
            self._take_turns(TURNS_TO_BOOK)
        chance.stormy = True
        if chance.dice.random() < (0.8 if chance.themes & {"after", "all or nothing"} else 0.3):
            chance.tally["provider: fault armed"] += self._market.arm_fault()
        self._take_turns(chance.dice.choice(STORM_TURNS))
        chance.stormy = False
        chance.note("The faults stop.")
        self._market.recover()
        if not self._settle():
            return [Violation("stuck", f"Still {self._state().phase} long after the faults stopped.")]
        is_whole = self._state().phase == "committed"
        if "withdrawals and changes" in chance.themes and is_whole and self._market.strike():
            self._market.outside.struck_last = True
            chance.pass_time(LAG_SECONDS)
            self._nodes[0].look(self.id)
            self._nodes[0].sweep()
        state = self._state()
        self._count_outcomes(state)
        return judge(
            self._market.rows(), self._journal.written, self._users.approved, state, self._market.outside
        )

    def _settle(self) -> bool:
        """Until the goals are reached, every delayed message has landed, and look-ups bring no more news."""
        for _ in range(CALM_TURNS):
            if not self._take_turns(CALM_TURNS):
                return False
            while self._network.deliver_straggler():
                self.chance.tally["message: lands after the end"] += 1
            if not self._is_watched:
                return True
            self.chance.pass_time(LAG_SECONDS)
            version = self._journal.version(self.id)
            self._nodes[0].look(self.id)
            is_sure = not any(each.reservation.on_word for each in looks(self._state(), self.chance.now))
            if is_sure and self._nodes[0].is_reconciled and self._journal.version(self.id) == version:
                return True
        return False

    def _befall(self) -> None:
        """What happens between turns, when no call is in mid-air."""
        chance = self.chance
        if chance.happens("withdrawals and changes", 0.25):
            self._market.strike()
        if self._may_restore and chance.happens("a restore", 0.35):
            self._may_restore = False
            if "real businesses" in chance.themes and chance.dice.random() < 0.7:
                self._restore_kit()
            elif BY_HAND not in chance.themes:  # Only the person would know what was booked since.
                self._restore()
        if self._is_watched and chance.stormy and chance.dice.random() < 0.2:
            self._nodes[0].look(self.id)

    def _restore_kit(self) -> None:
        self.chance.pass_time(self.chance.dice.choice(RESTORE_SECONDS))
        self._market.restore_kit()
        while self.chance.dice.random() < 0.7 and self._network.deliver_straggler():
            self.chance.tally["message: lands after a restore"] += 1

    def _restore(self) -> None:
        head = self.chance.dice.choice(self._journal.heads)
        self.chance.count("restore: the coordinator")
        self.chance.note(f"the journal is back at entry {head.version}")
        self._journal.put_back(head)
        self.chance.pass_time(self.chance.dice.choice((1, *PAUSES)))
        for node in self._nodes:
            node.is_on_a_copy = True
            node.boot()
        self._users.goals = self._users.goals or ["plan"]

    def _take_turns(self, turns: int) -> bool:
        """Whether the goals were reached with nothing left to do."""
        for _ in range(turns):
            version = self._journal.version(self.id)
            self._users.advance()
            self.chance.interrupt()
            self._nodes[0].sweep()
            self._befall()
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
        tally.update(f"surprise: {kind}" for kind in state.surprises.values())
        tally.update("commit: taken back" for run in state.commits.values() if run.rollback)
        tally.update("ref: adopted" for _ in state.adopted)
        tally.update(["terms moved on with time"] if state.terms_at >= START else [])
        for each in (state.past_reservations | state.reservations).values():
            cause = f" ({each.failure.code})" if each.failure and each.status == "released" else ""
            tally[f"ref: {each.status}{cause}"] += 1

    def trace(self) -> Iterator[str]:
        for moment, text in self.chance.trace:
            yield f"{(moment - START).total_seconds():8.1f}s  {text}"
        for stamp, event in self._nodes[0].store.history(self.id):
            yield f"entry {stamp.seq:3}  {stamp.actor}: {event.describe().text}"
