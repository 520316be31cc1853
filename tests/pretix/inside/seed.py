"""Run by pretix's Python: makes the tables, an organizer and its token, which the API cannot do."""

import sys

import django
from django.core.management import call_command

django.setup()
call_command("migrate", run_syncdb=True, skip_checks=True, verbosity=0)

from django_scopes import scopes_disabled  # noqa: E402
from pretix.base.models import Organizer  # noqa: E402
from pretix.base.settings import GlobalSettingsObject  # noqa: E402

slug, token = sys.argv[1:]
GlobalSettingsObject().settings.update_check_perform = False
with scopes_disabled():
    organizer = Organizer.objects.create(name="The club", slug=slug)
    team = organizer.teams.create(
        name="Planpact", all_events=True, all_event_permissions=True, all_organizer_permissions=True
    )
    team.tokens.create(name="tests", token=token)
