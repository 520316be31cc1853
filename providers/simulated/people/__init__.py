"""The people site: staff facts for plans, and a desk where a person and an agent keep the files."""

from providers.simulated.people.web.app import create_app

__all__ = ["create_app"]
