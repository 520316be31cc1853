"""Read by pretix, in its own environment."""

from pretix.settings import *  # noqa: F403


class NoMigrations(dict):
    """Tables made straight from the models take seconds; replaying every migration takes minutes."""

    def __contains__(self, app):
        return True

    def __missing__(self, app):
        return None


MIGRATION_MODULES = NoMigrations()
EMAIL_BACKEND = EMAIL_CUSTOM_SMTP_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
