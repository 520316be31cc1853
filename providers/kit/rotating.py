"""Replacing a provider's own signing key."""

from contextlib import closing

from providers.kit.ledger import MIGRATIONS, stored_key
from shared.protocol.signing import new_private_key
from shared.protocol.site_config import SiteConfig
from shared.sqlite import Sqlite


def rotate_key(config: SiteConfig) -> str:
    """Returns the new public key, for the owner to accept. The site signs with it from its next start."""
    path = config.data / "provider.db"
    path.stat()  # A mistyped folder must not get a store of its own.
    with closing(Sqlite(path, MIGRATIONS)) as db:
        with db.transaction() as connection:
            connection.execute("UPDATE signing_key SET pem = ?, protocol = 2", (new_private_key(),))
        return stored_key(db).public.text
