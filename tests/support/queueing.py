"""What the studio's simulator is checked against: formulas, and a SimPy model that takes no short cut."""

from collections import defaultdict
from random import Random
from statistics import fmean

import simpy

from tests.support.process_studio import add, build, connect, demand

DAY = 1440


def erlang_c_wait(per_minute, mean, servers):
    offered, blocked = per_minute * mean, 1
    for count in range(1, servers + 1):
        blocked = offered * blocked / (count + offered * blocked)
    return blocked / (1 - offered / servers * (1 - blocked)) * mean / (servers - offered)


def jackson_network(seed):
    """Queues with skips, rework and waits of minutes to weeks; each one's true wait; the true mean time."""
    random = Random(seed)
    per_minute = 10 ** random.uniform(-2, 1)
    steps = [add("start", "start"), add("fork0", "decision", after="start")]
    edges, waits, total, count = [], {}, 0, random.randint(2, 4)
    for n in range(count):
        taken, again = random.uniform(0.4, 0.95), random.uniform(0.01, 0.3)
        visits, servers = taken / (1 - again), random.choice([1, 1, 2, 5, 20])
        mean = random.uniform(0.5, 0.85) * servers / (per_minute * visits)
        away = 10 ** random.uniform(0.5, 4.6)
        steps += [
            add(f"desk{n}", max_minutes=2 * mean, timing="exponential", capacity=servers),
            add(f"wait{n}", after=f"desk{n}", min_minutes=away * 0.5, max_minutes=away * 1.5),
            add(f"fork{n + 1}", "decision" if n + 1 < count else "end", after=f"wait{n}"),
        ]
        edges += [
            connect(f"fork{n}", f"desk{n}", probability=taken),
            connect(f"fork{n}", f"fork{n + 1}"),
            connect(f"wait{n}", f"desk{n}", probability=again),
        ]
        waits[f"desk{n}"] = erlang_c_wait(per_minute * visits, mean, servers)
        total += visits * (waits[f"desk{n}"] + mean + away)
    return build(*steps, *edges, demand(arrivals_per_hour=per_minute * 60)), waits, total


def unabridged(graph, warm_up, until):
    """Mean waits, for a graph with uniform durations and no conditions."""
    env, random, waits = simpy.Environment(), Random(1), defaultdict(list)
    desks = {key: simpy.Resource(env, step.capacity) for key, step in graph.steps.items() if step.capacity}

    def case(key):
        while exits := graph.exits[key]:
            step, arrived = graph.steps[key], env.now
            work = random.uniform(step.min_minutes, step.max_minutes)
            if key in desks:
                with desks[key].request() as turn:
                    yield turn
                    waits[key] += [env.now - arrived] * (arrived > warm_up)
                    yield env.timeout(work)
            else:
                yield env.timeout(work)
            rest = 1 - sum(edge.probability or 0 for edge in exits)
            key = random.choices(exits, [edge.probability or rest for edge in exits])[0].target

    def arrive():
        while True:
            yield env.timeout(random.expovariate(graph.demand.arrivals_per_hour / 60))
            env.process(case("start"))

    env.process(arrive())
    env.run(until)
    return {key: fmean(each) for key, each in waits.items()}
