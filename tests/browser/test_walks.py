"""A sample of the walks, with every claim read from a tab that stays open, and real clicks."""

import pytest

from tests.support.tab import signed_in
from tests.walk.site import BrowserPages, coordinator_beside
from tests.walk.walker import Walker


@pytest.mark.parametrize(("scenario", "seed"), [("move", 101), ("trip", 102)])
@pytest.mark.slow
def test_every_claim_in_chromium_is_true(plain_browser, stack, tmp_path, monkeypatch, scenario, seed):
    with coordinator_beside(stack, tmp_path, monkeypatch) as site, signed_in(plain_browser, site) as tab:
        seen = Walker(site, BrowserPages(site, tab), scenario).wander(seed, steps=20)
    assert seen["commit_proposal"]
