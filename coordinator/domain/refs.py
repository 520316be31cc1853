"""Refs are derived and not drawn, so a journal that has lost its last entries names the same ones again."""

import hmac
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field

from coordinator.domain.workspace import Workspace


@dataclass(frozen=True)
class Refs:
    secret: bytes = field(repr=False)

    def __call__(self, state: Workspace, need: str, provider: str, ahead: int = 0) -> str:
        """The next unused one. Each provider has its own series: it has no gaps, and no rival knows it."""
        of_workspace = hmac.digest(self.secret, state.id.encode(), "sha256")
        name = f"{need} {provider} {state.refs_used.get((need, provider), 0) + ahead}"
        return urlsafe_b64encode(hmac.digest(of_workspace, name.encode(), "sha256")[:18]).decode()
