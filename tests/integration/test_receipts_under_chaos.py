"""However stormy a history is, an honest receipt of it verifies."""

from coordinator.dev.chaos.run import Bench, Run
from coordinator.receipt.document import issue
from tests.support.receipts import problems

MIN_RUNS, MAX_RUNS = 20, 300
SETBACKS = {("confirm", "refused"), ("confirm", "unanswered"), ("cancel", "unanswered")}


def test_receipts_of_stormy_runs_verify_midway_and_at_the_end():
    bench, setbacks = Bench(), set()
    for seed in range(MAX_RUNS):
        if seed >= MIN_RUNS and setbacks >= SETBACKS:
            break
        run = Run(bench, seed)
        assert run.play() == []
        entries = bench.journal.read(run.id)
        midway, final = (issue(part, bench.key).as_json() for part in (entries[: len(entries) // 2], entries))
        assert (seed, problems(midway), problems(final)) == (seed, [], [])
        setbacks |= {(each["action"], each["kind"]) for each in final["summary"]["setbacks"]}
        bench.journal.delete(run.id, len(entries))
    assert setbacks >= SETBACKS
