"""The headers that go with every call to a mapped service."""

from providers.connectors.kind import basic_credentials
from providers.connectors.mapped.mapping import Mapping


def standing_headers(mapping: Mapping) -> dict[str, str]:
    if mapping.password:
        return mapping.headers | basic_credentials(mapping.username, mapping.password)
    if mapping.token:
        usual = "" if mapping.token_header else "Bearer"
        prefix = usual if mapping.token_prefix is None else mapping.token_prefix
        value = f"{prefix} {mapping.token.get_secret_value()}".lstrip()
        return mapping.headers | {mapping.token_header or "Authorization": value}
    return mapping.headers
