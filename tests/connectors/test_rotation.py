"""Keys are rotated around a connector. The service's own records are the judge."""

import pytest

from shared.refusal import Refusal
from tests.support.courts import TOKEN, mapping, standing


def test_a_booking_is_undone_after_both_keys_were_rotated(town, courts):
    app, wire = courts
    town.connect(mapping(wire.url), COURTS_TOKEN=TOKEN)
    town.need("courts", details={"name": "Ann"})
    assert (town.run(), standing(app)) == ("committed", 1)
    town.coordinator.services.key.rotate()  # Nobody tells the connectors' site, so it has to ask.
    with pytest.raises(Refusal, match="No connector named 'cuorts'"):
        town.at_home("rotate_connector_key", {"provider": "cuorts"})
    key = town.at_home("rotate_connector_key", {"provider": "courts"}).data["key"]
    assert key != town.state.providers["courts"].key
    town.at_home("accept_key", {"provider": "courts", "key": key})
    town.run("propose_undo")
    assert not standing(app)
    assert town.receipt()
