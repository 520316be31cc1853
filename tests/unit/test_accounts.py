"""People, credentials and roles, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from coordinator.accounts import credentials, rate
from coordinator.accounts.accounts import Accounts
from coordinator.domain.spending import Limit
from shared.journal.copying import copy_accounts
from shared.journal.sqlite import SqliteJournal
from shared.refusal import Refusal
from shared.tools.dispatch import Caller


@pytest.fixture
def site(connect):
    journal = connect()
    site = SimpleNamespace(now=datetime(2030, 1, 1, tzinfo=UTC), journal=journal)
    site.here, site.there = (Accounts(journal, "http://localhost", lambda: site.now) for _ in range(2))
    site.here.people.add("Asha")
    return site


def refused(action, *arguments):
    with pytest.raises(Refusal) as raised:
        action(*arguments)
    return raised.value.code


def ticket(link):
    return link.partition("=")[2]


def test_a_token_takes_one_query_and_a_folders_token_may_start_as_an_issued_one_does(site, monkeypatch):
    issued, by_chance, queries = site.here.issue_token("asha", "a"), "pp_" + "x" * 40, []
    site.journal.replace_secrets({"owner_token": by_chance})
    rows = site.journal.reader.rows
    monkeypatch.setattr(site.journal.reader, "rows", lambda *given: queries.append(given) or rows(*given))
    assert [site.here.bearer(each).kind for each in (issued, by_chance)] == ["token", "terminal"]
    assert len(queries) == 2


def test_a_token_is_kept_only_as_a_digest_and_ends_everywhere_when_revoked_or_expired(site):
    lasting, brief = site.here.issue_token("asha", "a"), site.here.issue_token("Asha", "b", timedelta(days=1))
    assert site.there.bearer(brief) == ("Asha", "token", "b")
    assert lasting not in str(site.journal.db.rows("SELECT * FROM credentials"))
    assert refused(site.here.issue_token, "asha", "a") == refused(site.here.issue_token, "asha", "local")
    site.now += timedelta(days=1)
    assert (site.there.bearer(brief), site.there.bearer(lasting).label) == (None, "a")
    assert site.here.credentials.revoke("owner", "token", "a") == 0
    assert site.here.credentials.revoke("Asha", "token", "a") == 1
    assert site.there.bearer(lasting) is None


def test_one_kind_of_credential_never_passes_for_another(site):
    token, link = site.here.issue_token("asha", "a"), ticket(site.here.issue_link("Asha"))
    session = site.here.redeem(ticket(site.here.issue_link("Asha")))
    checks = (site.here.bearer, site.here.session, site.here.link)
    passed = [[bool(check(secret)) for check in checks] for secret in (token, session, link, "", "\ud800\0")]
    assert passed == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0], [0, 0, 0]]
    assert site.here.redeem(token) is site.here.redeem(session) is None


def test_a_link_works_once_among_racing_replicas_and_not_after_its_time(site):
    link, late = (ticket(site.here.issue_link("Asha")) for _ in range(2))
    with ThreadPoolExecutor(8) as pool:
        sessions = list(pool.map(lambda replica: replica.redeem(link), [site.here, site.there] * 4))
    assert [site.here.session(each).person for each in sessions if each] == ["Asha"]
    site.now += timedelta(hours=12)
    assert site.here.redeem(late) is None


def test_removal_ends_access_and_passes_workspaces_and_approving_to_the_owner(site):
    accounts = site.here
    accounts.people.add("Ben")
    accounts.people.set_limit("Ben", Limit(amount=1, currency="EUR", approver="Asha"))
    for person, workspace, role in (
        ("Asha", "w-1", "holder"),
        ("owner", "w-1", "viewer"),
        ("Ben", "w-2", "holder"),
        ("Asha", "w-2", "approver"),
    ):
        accounts.roles.give(person, workspace, role)
    token = accounts.issue_token("Asha", "a")
    assert accounts.people.remove("Asha") == 1
    late = accounts.credentials.issue("Asha", "session", "raced")
    assert site.there.bearer(token) is site.there.session(late) is None
    assert (accounts.roles.at("w-1"), accounts.roles.at("w-2")) == ({"owner": "holder"}, {"Ben": "holder"})
    assert accounts.people.get("ben").limit.approver == "owner"
    assert refused(accounts.people.add, "ASHA") == refused(accounts.people.add, "Owner") == "name_taken"
    assert refused(accounts.people.remove, "owner") == "invalid_input"


def test_sharing_never_displaces_the_holder(site):
    roles = site.here.roles
    roles.give("Asha", "w-1", "holder")
    roles.give("Asha", "w-1", "viewer")
    roles.take("Asha", "w-1")
    assert site.there.access.refusal(Caller("human", "page", "Asha"), "holder", "w-1") is None
    assert site.there.access.refusal(Caller("human", "page"), "viewer", "w-1\0").code == "not_found"


def test_each_token_has_its_own_rate_limit(site, monkeypatch):
    monkeypatch.setattr(rate, "CALLS_A_MINUTE", 3)
    eager, calm = (site.here.issue_token("asha", name) for name in "ab")
    assert all(site.here.bearer(eager) for _ in range(3))
    assert refused(site.here.bearer, eager) == "rate_limited"
    assert site.here.bearer(calm)
    site.now += timedelta(minutes=1)
    assert site.here.bearer(eager)


def test_the_folders_tokens_have_a_limit_and_can_be_replaced_with_the_visits_that_they_opened(
    site, monkeypatch
):
    monkeypatch.setattr(rate, "CALLS_A_MINUTE", 1)
    old = site.here.owner_token, site.here.agent_token
    ticket = site.here.visits.ticket(site.here.bearer(old[0]), "process")
    visit = site.there.visits.answer("process", "redeem", ticket)
    assert site.here.visits.answer("process", "session", visit)
    assert all(site.here.bearer(old[1]) for _ in range(rate.SHARERS))
    assert refused(site.here.bearer, old[1]) == "rate_limited"
    site.there.replace_folder_tokens()
    assert [*map(site.here.bearer, old), site.here.visits.answer("process", "session", visit)] == [None] * 3
    assert site.here.bearer(site.there.owner_token).kind == "terminal"
    assert site.here.bearer(site.there.agent_token).kind == "token"


def test_too_many_tokens_are_refused_and_too_many_sessions_push_out_the_oldest(site, monkeypatch):
    monkeypatch.setattr(credentials, "MOST", 2)
    sessions = []
    for _ in range(3):
        site.now += timedelta(seconds=1)
        sessions.append(site.here.redeem(ticket(site.here.issue_link("Asha"))))
    assert [bool(site.here.session(each)) for each in sessions] == [False, True, True]
    assert all(site.here.issue_token("asha", name) for name in "ab")
    assert refused(site.here.issue_token, "asha", "c") == "too_many"


def test_a_released_token_becomes_the_owners_and_stays_revoked(site):
    site.journal.secret("agent_token", lambda: "released")
    upgraded = Accounts(site.journal, "", lambda: site.now)
    assert upgraded.bearer("released") == ("owner", "token", "default")
    assert "released" not in site.journal.secrets().values()
    upgraded.credentials.revoke("owner", "token", "default")
    assert Accounts(site.journal, "", lambda: site.now).bearer("released") is None


def test_a_copy_brings_the_accounts_once(site):
    source = SqliteJournal(None)
    first = Accounts(source, "", lambda: site.now)
    first.people.add("Ben")
    first.roles.give("Ben", "w-1", "holder")
    token = first.issue_token("Ben", "a")
    copy_accounts(source, site.journal)
    assert (site.here.bearer(token).person, site.here.roles.holder("w-1")) == ("Ben", "Ben")
    site.here.credentials.revoke("Ben", "token", "a")
    copy_accounts(source, site.journal)
    assert site.here.bearer(token) is None
