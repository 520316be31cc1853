"""Which pretix event is sold, and on what terms."""

import re
from typing import Annotated

from pydantic import Field, HttpUrl, SecretStr, field_validator

from shared.models import Model
from shared.protocol.messages import HOLD_SECONDS

# These become parts of addresses and of the data folder's path.
Slug = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=200)]
LOOPBACK = ("localhost", "127.0.0.1", "[::1]", "host.docker.internal")


class Settings(Model):
    url: HttpUrl
    organizer: Slug
    event: Slug
    token: SecretStr
    email: str | None = Field(default=None, pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$", max_length=190)
    language: Slug = "en"
    sales_channel: Slug = "web"
    cancel_fee_percent: int = Field(default=0, ge=0, le=100)
    hold_seconds: int = Field(default=HOLD_SECONDS, ge=2, le=24 * 3600)

    @field_validator("url")
    @classmethod
    def _keeps_the_token_safe(cls, url: HttpUrl) -> HttpUrl:
        if url.username or url.password or url.query or url.fragment or url.path != "/":
            raise ValueError("give only the server's address, such as https://pretix.eu")
        if url.scheme != "https" and url.host not in LOOPBACK:
            raise ValueError("use https, so that the token does not cross the network in the clear")
        return url

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[!-~]{1,200}", token.get_secret_value()):
            raise ValueError("give the token alone, on one line")
        return token
