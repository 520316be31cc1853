import pytest

from tests.walk.site import FetchedPages, coordinator_beside
from tests.walk.walker import Walker


@pytest.fixture
def walk(stack, tmp_path, monkeypatch):
    with coordinator_beside(stack, tmp_path, monkeypatch) as site:
        yield lambda scenario: Walker(site, FetchedPages(site), scenario)
