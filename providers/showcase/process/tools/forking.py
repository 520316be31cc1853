"""Forks. An agent opens, changes and offers one; only the person applies it."""

from pydantic import Field

from providers.showcase.process.domain import forks
from providers.showcase.process.domain.diff import logged, patch_between
from providers.showcase.process.domain.figures import DEFAULT_CASES, DEFAULT_SEED
from providers.showcase.process.domain.graph import Key
from providers.showcase.process.domain.state import Fork, ForkClosed, ForkOpened, GraphEdited, Studio
from providers.showcase.process.tools.scope import StudioCall, naming
from providers.showcase.process.tools.simulating import measure_with_base
from shared.journal import approvals
from shared.journal.events import Event
from shared.models import Label, Model
from shared.refusal import Refusal
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.paging import Paged, page
from shared.tools.registry import Toolset

tools: Toolset[StudioCall] = Toolset()


class OpenFork(Write):
    name: Key = Field(description="A short name of your choice, such as second-manager.")
    purpose: Label = Field(default="", description="What it tries out, in a sentence for the person.")


class OnFork(Write):
    fork: Key = Field(description="The fork's name.")


class Compare(Paged):
    fork: Key = Field(description="The fork's name.")


class Answer(Model):
    fingerprint: str = Field(max_length=64)
    reason: Label = ""


def _no_forks(call: StudioCall) -> Refusal | None:
    return None if call.state.forks else Refusal("no_fork", "No fork is open.", "Call fork_process.")


@tools.add("Fork the process")
def fork_process(call: StudioCall, arguments: OpenFork) -> Reply:
    """Open a private copy of the process to try changes in. Pass its name as `fork` to the editing tools
    and simulate_process; the process itself stays as it is. If the process changes, the fork goes stale."""

    def decide(state: Studio) -> list[Event]:
        if existing := state.forks.get(arguments.name):
            forks.require_fresh(state, existing)
            return []
        if len(state.forks) >= forks.MAX_FORKS:
            raise Refusal("too_large", f"At most {forks.MAX_FORKS} forks can be open.", "Discard one first.")
        return [ForkOpened(name=arguments.name, purpose=arguments.purpose)]

    call.change(decide)
    return Reply(f"Fork {arguments.name} is open.", {"fork": arguments.name})


@tools.add("Compare a fork", unavailable=_no_forks, targets=naming(), read_only=True, untrusted=True)
def compare_fork(call: StudioCall, arguments: Compare) -> Reply:
    """Show what a fork would change and, once it is simulated, its figures beside those of its base."""
    state, fork = call.state, call.state.forks[arguments.fork]
    changes = [str(difference) for difference in forks.changes(state, fork)]
    figures = {name: {"base": old, "fork": new} for name, old, new in forks.comparison(state, fork)}
    stale = state.is_stale(fork)
    summary = f"Stale: {forks.staleness(state, fork)}." if stale else f"Changes: {len(changes)}."
    rows = page("changes", changes, arguments.offset, 700)
    return Reply(summary, {"stale": stale, "figures": figures, **rows})


@tools.add("Ask to apply a fork", unavailable=_no_forks, targets=naming())
def request_apply(call: StudioCall, arguments: OnFork) -> Reply:
    """Show the person a fork's changes and figures, simulating it if need be, and ask them to apply it.
    Returns requires_user_action at once and leaves the process as it is. No tool applies a fork: wait for
    the person's decision with get_changes_since."""

    def applicable(state: Studio) -> Fork:
        if arguments.fork not in state.forks:
            raise Refusal("no_fork", f"Fork {arguments.fork} was closed meanwhile.", "Read the changes.")
        forks.require_applicable(state, state.forks[arguments.fork])
        return state.forks[arguments.fork]

    def decide(state: Studio) -> list[Event]:
        fork = applicable(state)
        return approvals.request(state, fork.subject, forks.fingerprint(state, fork), call.now)

    known = call.state.figures(applicable(call.state).name) or call.state.figures()
    run = (known.cases, known.seed) if known else (DEFAULT_CASES, DEFAULT_SEED)
    measure_with_base(call, arguments.fork, *run)
    request = call.change(decide).approval
    assert request
    data = {"status": "requires_user_action", "fork": arguments.fork, "fingerprint": request.fingerprint}
    return Reply(f"Fork {arguments.fork} awaits the person's decision on the page.", data)


@tools.add(
    "Discard a fork",
    unavailable=_no_forks,
    targets=naming(),
    is_repeat=lambda call, arguments: arguments.fork not in call.state.forks,
)
def discard_fork(call: StudioCall, arguments: OnFork) -> Reply:
    """Close a fork and drop its changes. The process itself stays as it is."""
    closed = ForkClosed(name=arguments.fork, outcome="discarded")
    call.change(lambda state: [closed] if arguments.fork in state.forks else [])
    return Reply(f"No fork {arguments.fork} is open now.")


@tools.add("Apply a fork", human_only=True, consequential=True)
def apply_fork(call: StudioCall, arguments: Answer) -> Reply:
    """Make the fork that was shown under this fingerprint the process, as one edit that can be undone."""

    def decide(state: Studio) -> list[Event]:
        if state.has_ended(arguments.fingerprint, "used"):
            return []
        used = approvals.grant_and_use(state, arguments.fingerprint, call.caller.how, call.now)
        fork = state.awaited
        assert fork  # A request is void as soon as its fork changes or closes.
        graph = forks.merged(state, fork)
        described = logged(state.graph, graph, f"applied fork {fork.name}: ")
        return [
            *used,
            ForkClosed(name=fork.name, outcome="applied"),
            GraphEdited(fork=None, patch=patch_between(state.graph, graph), **described),
        ]

    call.change(decide)
    return Reply("The fork is applied.")


@tools.add("Decline a fork", human_only=True)
def decline_fork(call: StudioCall, arguments: Answer) -> Reply:
    """Say no to the request. The fork stays open, so that the agent can improve it."""
    call.change(lambda state: approvals.reject(state, arguments.fingerprint, arguments.reason, call.now))
    return Reply("Declined. The process is as it was.")
