"""Where a site hears that its coordinator has a new key."""

from flask import Blueprint, Flask, Response, request

from shared.models import validate
from shared.protocol.site_config import SiteConfig
from shared.protocol.succession import KEYS_PATH, KeyHistory
from shared.web.site import MAX_REQUEST_BYTES, json_body, json_response


def follow_keys(routes: Flask | Blueprint, config: SiteConfig) -> None:
    @routes.post(KEYS_PATH)
    def follow_key() -> Response:
        """Open to anyone: only the trusted key's own signature moves it."""
        request.max_content_length = MAX_REQUEST_BYTES
        return json_response({"key": config.trusted_key.follow(validate(KeyHistory, json_body()))})
