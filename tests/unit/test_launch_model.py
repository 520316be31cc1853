"""The launch sites' data, put to the real planner."""

from dataclasses import replace
from datetime import date
from functools import cache
from itertools import combinations

import pytest

from coordinator import planner
from coordinator.domain.checks import blocking, check_plan
from coordinator.domain.measures import measure
from coordinator.domain.problem import Problem
from coordinator.domain.risk import risk_run
from coordinator.scenario_file import bundled, read_scenario
from coordinator.wording.planning import impossible
from providers.bundled import create_site_app
from shared.protocol.messages import Facts, OfferPage
from tests.support.people_desk import TODAY, Site

pytestmark = pytest.mark.slow

TEAM = ["jonas", "lena", "maya", "omar", "priya"]
FILE = read_scenario(bundled()["launch-recovery"].read_bytes(), "launch-recovery.toml")
TASKS = [need.id for need in FILE.scenario.needs if not need.optional]
POLICIES = {policy.id: policy for policy in FILE.scenario.policies}


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    """Makes the problem that the sites pose when some people are away and some needs are locked."""
    folder = tmp_path_factory.mktemp("launch")
    sites = {name: Site(name, folder, create_site_app) for name in FILE.scenario.providers}

    @cache
    def read(absent):
        for key in TEAM:
            assert sites["people"].control("absence", resource=key, absent=key in absent)["ok"]
        offers = {}
        for need in FILE.scenario.needs:
            found = sites[need.providers[0]].ask("search_offers", query=need.query.as_json(), limit=200)
            assert found.get("next_offset") is None
            offers[need.id] = [each.terms for each in OfferPage.model_validate(found).offers]
        facts = [Facts.model_validate(sites[name].ask("get_facts")) for name in FILE.scenario.facts_from]
        resources = {each.id: each for known in facts for each in known.resources}
        return Problem(FILE.scenario, offers, rules=FILE.rules, resources=resources)

    def problem(*absent, locked=()):
        posed = read(absent)
        pins = {need: offer.key for need, offer in standing(posed).items()}
        return replace(posed, locks={need: pins.get(need) for need in locked})

    return problem


def standing(problem):
    return {need: each for need, offers in problem.offers.items() for each in offers if each.standing}


def figures(problem, choices):
    measured = measure(problem, choices)
    return measured.finish, measured.total // 100, measured.peak_load, measured.overload


def changes(choices):
    return {need: offer.title for need, offer in choices.items() if not offer.standing}


def broken(problem, choices):
    return [check.id for check in blocking(check_plan(problem, choices))]


def assert_facts_hold(problem, choices):
    chosen = choices.values()
    assert choices.keys() >= set(TASKS)
    for offer in chosen:
        for doer in map(problem.resources.get, offer.loads):
            assert not doer.absent and offer.skill in (None, *doer.skills)
    assert sum(o.loads.get("contractors", 0) - o.supplies.get("contractors", 0) for o in chosen) <= 0
    assert sum(o.price for o in chosen) == 100 * sum(o.supplies.get("funds", 0) for o in chosen)


def assert_sound_or_explained(problem, policy=None):
    """Judged from the offers and facts themselves, not by the planner's own checks."""
    solution = planner.plan(problem, policy)
    if not solution.found:
        assert solution.status == "infeasible"
        assert solution.impasse.conflict
        assert all(
            each.label in impossible(solution.impasse) for each in problem.resources.values() if each.absent
        )
        return False
    chosen = solution.choices.values()
    for key, resource in problem.resources.items():
        work = [offer for offer in chosen if key in offer.loads]
        room = resource.capacity + sum(offer.supplies.get(key, 0) for offer in chosen)
        allowed = 0 if resource.absent else room * (115 if resource.person else 100)
        assert 100 * sum(offer.loads[key] for offer in work) <= allowed
        assert all(offer.skill in (None, *resource.skills) for offer in work)
    for first, then in [("pipeline", "analytics"), ("regression", "release"), ("payments", "cleanup")]:
        assert solution.choices[first].end <= solution.choices[then].start
    assert sum(offer.price for offer in chosen) <= 15_000_00
    assert all(solution.choices[need].standing for need in problem.locks if need in TASKS)
    return True


def test_everything_is_on_track_before_the_absence(launch):
    problem = launch()
    assert FILE.scenario.today == TODAY
    assert figures(problem, standing(problem)) == (date(2027, 9, 30), 420_000, 100, 0)
    assert broken(problem, standing(problem)) == []
    assert changes(planner.plan(problem).choices) == {}


def test_mayas_absence_overloads_a_colleague_and_slips_the_launch_two_working_days(launch):
    problem = launch("maya")
    assert figures(problem, standing(problem)) == (date(2027, 10, 4), 420_000, 134, 34)
    assert measure(problem, standing(problem)).slip_days == 2


def test_the_first_plan_keeps_tasks_whole_and_defers_analytics(launch):
    problem = launch("maya")
    choices = planner.plan(problem).choices
    assert figures(problem, choices) == (date(2027, 9, 30), 432_000, 104, 4)
    assert changes(choices).keys() == {"analytics", "regression", "release", "contractor", "funding"}
    assert choices["analytics"].id == "analytics.deferred"
    assert broken(launch("maya", locked=["analytics"]), choices) == ["lock:analytics"]


def test_with_analytics_locked_the_plan_keeps_all_scope_for_one_contractor_block(launch):
    problem = launch("maya", locked=["analytics"])
    choices = planner.plan(problem).choices
    assert figures(problem, choices) == (date(2027, 9, 30), 424_000, 109, 9)
    assert choices.pop("contractor").supplies == {"contractors": 20}
    assert changes(choices) == {
        "regression": "Split: Lena 20, Priya 20, a contractor 20",
        "release": "Reassigned to Omar, a day later",
        "tooling": "Waits until after the launch",
        "cleanup": "Waits until after the launch",
        "funding": "Release $4,000 from the reserve",
    }


@pytest.mark.parametrize(
    ("offer", "rule"), [("release.jonas-later", "qualified"), ("release.omar", "regression-first")]
)
def test_skills_and_dependencies_rule_ways_out(launch, offer, rule):
    problem = launch("maya", locked=["analytics"])
    instead = next(each for each in problem.offers["release"] if each.id == offer)
    assert rule in broken(problem, {**planner.plan(problem).choices, "release": instead})


@pytest.mark.parametrize("absent", TEAM)
def test_any_one_absence_has_a_sound_plan(launch, absent):
    assert assert_sound_or_explained(launch(absent))
    assert assert_sound_or_explained(launch(absent), POLICIES["keep-scope"])


@pytest.mark.parametrize("absent", list(combinations(TEAM, 2)), ids="+".join)
def test_no_two_absences_keep_every_rule_and_each_trade_off_gives_a_real_plan(launch, absent):
    problem = launch(*absent)
    ways = planner.plan(problem).impasse.ways_out
    assert ways
    for way in ways:
        looser = {change.target: change.rule for change in way.changes}
        assert all(looser.values())
        relaxed = replace(problem, rules=[looser.get(rule.id, rule) for rule in problem.rules])
        assert_facts_hold(problem, planner.plan(relaxed).choices)


def test_with_every_rule_dropped_nobody_absent_unskilled_or_unpaid_gets_work(launch):
    problem = replace(launch("maya", "omar"), rules=[])
    assert broken(problem, standing(problem)) == ["fact:doable"]
    for policy in ("keep-scope", "low-load"):
        assert_facts_hold(problem, planner.plan(problem, POLICIES[policy]).choices)


def test_the_safest_plan_fares_better_than_the_others_and_the_bottleneck_is_who_is_over_most(launch):
    problem = launch("maya")
    plans = {name: planner.alternatives(problem, each, 1)[0].solution for name, each in POLICIES.items()}
    risks = {name: risk_run(problem, each.choices) for name, each in plans.items()}
    assert max(risks, key=lambda name: risks[name].all_hold_percent) == "safest"
    assert (risks["low-load"].bottleneck, risks["low-load"].culprits["Priya Nair"]) == ("Priya Nair", 50)


def test_a_booking_that_leaves_its_counts_unsaid_is_not_replaced_for_that(launch):
    problem = launch("maya")
    best = planner.plan(problem).choices
    old = best["regression"].model_copy(update={"attributes": {}})
    offers = {
        **problem.offers,
        "regression": [old if o.id == old.id else o for o in problem.offers["regression"]],
    }
    booked = {need: offer for need, offer in best.items() if not offer.standing} | {"regression": old}
    rules = [rule for rule in problem.rules if rule.id != "scope"]
    offers = {need: [o for o in each if not o.id.endswith(".cut")] for need, each in offers.items()}
    assert planner.plan(replace(problem, offers=offers, booked=booked, rules=rules)).choices == best | booked


def test_a_repair_releases_no_more_than_the_new_firm_needs(launch):
    problem = launch("maya")
    intended = planner.plan(problem).choices
    left = [each for each in problem.offers["contractor"] if each.price > intended["contractor"].price]
    booked = {n: o for n, o in intended.items() if not o.standing and n not in ("contractor", "funding")}
    rules = [rule for rule in problem.rules if rule.kind != "budget"]
    lost = replace(problem, offers={**problem.offers, "contractor": left}, booked=booked, rules=rules)
    choices = planner.repair(lost, intended).choices
    assert (choices["contractor"].price, choices["funding"].id) == (16_000_00, "release-16000")
    assert_facts_hold(lost, choices)


@pytest.mark.parametrize("need", [need.id for need in FILE.scenario.needs])
def test_any_lock_has_a_sound_plan_or_a_reason_that_names_it(launch, need):
    problem = launch("maya", locked=[need])
    if not assert_sound_or_explained(problem):
        assert f"lock:{need}" in planner.plan(problem).impasse.conflict


def test_with_two_away_the_trade_offs_are_money_scope_and_the_least_of_money_with_load(launch):
    assert [way.text for way in planner.plan(launch("maya", "omar")).impasse.ways_out] == [
        "a budget of $440,000 would do",
        "a limit of 1 on launch tasks deferred would do",
        "allowing 24% overload and a budget of $436,000 would do together",
    ]
