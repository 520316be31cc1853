"""Whether one person's call and home page slow down when many others share the coordinator."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from benchmarks.audit import Audit
from benchmarks.report import Row
from benchmarks.rig import medians, open_workspace, served
from coordinator.accounts.accounts import Accounts
from coordinator.settings import Settings, open_journal
from planpact.http import fetch
from shared.times import real_clock
from tests.support.stack import Stack

PEOPLE = 1000
WORKSPACES_EACH = 10
REPEATS = 300


def run() -> Iterator[Row]:
    with served() as (crowded, _), served() as (alone, _):
        many, one = _populate(crowded, PEOPLE), _populate(alone, 1)
        for name in many:
            beside, by_itself = medians(REPEATS, many[name], one[name])
            work = f"{name}, among {PEOPLE:,} people and {PEOPLE * WORKSPACES_EACH:,} workspaces"
            yield Row(work, beside, by_itself, at_most=1.2, note=f"one person with {WORKSPACES_EACH}")


def _populate(stack: Stack, people: int) -> dict[str, Callable[[], object]]:
    """Each has a token, a session and copies of one workspace. Returns what the first of them can do."""
    accounts, store = Accounts(open_journal(Settings(stack.data)), "", real_clock), Audit(stack.data).store
    events = [event for _, event in store.history(open_workspace(stack, 3).id)]
    credentials = []
    for number in range(people):
        accounts.people.add(name := f"member-{number}")
        session = accounts.credentials.issue(name, "session", "browser", timedelta(days=1))
        credentials.append((accounts.issue_token(name, "agent"), session))
        for each in range(WORKSPACES_EACH):
            accounts.roles.give(name, workspace := f"w-{number:06}{each:04}", "holder")
            store.change(workspace, "human", lambda _: events)
    token, session = credentials[0]

    def ask(path: str, body: object, headers: dict[str, str]) -> None:
        assert fetch(stack.agent.url + path, body, seconds=10, max_bytes=2**20, headers=headers).status == 200

    return {
        "A call": lambda: ask(
            "/w/w-0000000000/tools/get_workspace", {}, {"Authorization": f"Bearer {token}"}
        ),
        "The home page": lambda: ask("/", None, {"Planpact-Session": session}),
    }
