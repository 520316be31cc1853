import pytest

from tests.support.connectors import a_connected_town
from tests.support.courts import courts_on_a_wire


@pytest.fixture
def town(tmp_path):
    with a_connected_town(tmp_path) as made:
        yield made


@pytest.fixture
def courts():
    with courts_on_a_wire() as served:
        yield served
