"""pretix by a connector file, judged by its orders."""

import pytest

from shared.refusal import Refusal
from tests.pretix.box_office import BoxOffice
from tests.pretix.server import ORGANIZER, TOKEN
from tests.support.connectors import a_connected_town, books_exactly_once, late_request, lost_reply

pytestmark = [pytest.mark.pretix, pytest.mark.timeout(400)]


@pytest.fixture
def shop(pretix, wire, tmp_path):
    office = BoxOffice(pretix)
    office.quota(3, [office.product()])
    table = {"kind": "pretix", "name": "gigs", "url": wire.url, "organizer": ORGANIZER, "event": office.slug}
    with a_connected_town(tmp_path) as town:
        yield town, office, table | {"token_env": "TOKEN"}


def test_it_names_a_wrong_token_and_passes_check_provider(shop):
    town, office, table = shop
    with pytest.raises(Refusal, match="token_env: pretix does not know this token"):
        town.connect(table, TOKEN="a-wrong-token")
    assert town.connect(table, TOKEN=TOKEN).data["guarantee"] == "held"
    town.check_provider("gigs")
    assert set(office.statuses()) == {"c"}


@pytest.mark.parametrize("fault", [lost_reply, late_request])
def test_it_books_exactly_once(shop, wire, fault):
    town, office, table = shop
    town.connect(table, TOKEN=TOKEN)
    town.need("gigs", "INR", details={"name": "Asha", "email": "asha@example.org"})
    books_exactly_once(
        town,
        wire,
        fault,
        book="mark_paid",
        cancel="mark_canceled",
        standing=lambda: office.statuses().count("p"),
    )
    assert office.statuses() == ["c"]
