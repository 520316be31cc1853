from functools import partial

import pytest
import urllib3
from hypothesis import settings

from shared.journal.sqlite import SqliteJournal
from tests.support.servers import postgres_server
from tests.support.stack import planpact_up
from tests.support.town import a_town

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Its own limit of 3 seconds is too short for a busy machine.
urllib3.request = partial(urllib3.request, timeout=60)


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One `planpact up` for the whole run. Tests that change owner-wide settings start their own."""
    with planpact_up(tmp_path_factory.mktemp("stack")) as running:
        yield running


@pytest.fixture
def move(stack):
    return stack.open("move")


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def town(tmp_path):
    with a_town(tmp_path) as made:
        yield made


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    """Another, to which tests may add members. Its sandboxes are not named after their workspaces."""
    with planpact_up(tmp_path_factory.mktemp("crowd")) as running:
        yield running


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.cluster)])
def connect(request, tmp_path):
    """Each call is another process's view of one database."""
    if request.param == "sqlite":
        yield lambda: SqliteJournal(tmp_path / "journal.db")
        return
    from shared.journal.postgres import PostgresJournal

    url, opened = request.getfixturevalue("postgres").new_database(), []
    yield lambda: opened.append(PostgresJournal(url)) or opened[-1]
    for journal in opened:
        journal.db.pool.close()
