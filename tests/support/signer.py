"""The key of a stand-in coordinator, sites that trust it, and the tickets that it signs."""

from datetime import timedelta

from shared.protocol.messages import Ticket
from shared.protocol.signing import SigningKey, new_private_key
from shared.protocol.site_config import SiteConfig
from shared.protocol.visits import Visit
from shared.times import real_clock

KEY = SigningKey(new_private_key())
ORIGIN = "http://localhost"


class WithStandIn(SiteConfig):
    """Its coordinator knows one secret a site, as ticket and as session, and no passkey."""

    def ask_coordinator(self, step, secret):
        return Visit(nonce="", secret=secret if secret == f"for-{self.name}" else None)


def site_config(folder, name="shop", origin=ORIGIN, **more):
    return WithStandIn(name, origin, folder / name, coordinator_key=KEY.public.text, **more)


def control_header(audience, key=KEY, purpose="control"):
    return {"Authorization": f"Bearer {_ticket(key, purpose, audience)}"}


def sign_in_path(audience):
    return f"/signin?ticket=for-{audience}"


def _ticket(key, purpose, audience):
    expiry = real_clock() + timedelta(minutes=5)
    return key.sign(Ticket(purpose=purpose, audience=audience, expires_at=expiry))
