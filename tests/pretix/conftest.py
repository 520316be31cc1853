import pytest

from providers.connectors.pretix.settings import Settings
from providers.connectors.pretix.site import Site
from tests.pretix.server import ORGANIZER, TOKEN, pretix_server
from tests.support.signer import site_config
from tests.support.wire import wire_to


@pytest.fixture(scope="session")
def pretix(tmp_path_factory):
    with pretix_server(tmp_path_factory.mktemp("pretix")) as url:
        yield url


@pytest.fixture
def wire(pretix):
    with wire_to(pretix) as wire:
        yield wire
    assert not wire.armed, "a mishap never happened"


@pytest.fixture
def front(wire, tmp_path):
    """Puts a site, in this process, in front of a box office's event."""

    def start(office, **options):
        settings = Settings(url=wire.url, organizer=ORGANIZER, event=office.slug, token=TOKEN, **options)
        return Site(site_config(tmp_path, "pretix"), settings)

    return start
