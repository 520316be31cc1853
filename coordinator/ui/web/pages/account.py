"""The page of a person's own account. The owner's also lists the members."""

from flask import Blueprint, render_template

from coordinator.app.services import Services
from shared.web.gate import Gate

USUAL_DETAILS = ("name", "email", "phone", "address")


def account_page_routes(services: Services, gate: Gate) -> Blueprint:
    routes = Blueprint("account", __name__)
    accounts = services.accounts

    @routes.get("/account")
    def account() -> str:
        caller = gate.person()
        me = accounts.people.get(caller.person)
        return render_template(
            "coordinator/account.html",
            me=me,
            details=dict.fromkeys(USUAL_DETAILS, "") | me.details,
            tokens=accounts.credentials.of(me.name, "token"),
            sessions=accounts.credentials.of(me.name, "session"),
            has_mail=services.announcer.own_mail.server is not None,
            email=services.announcer.own_mail.of(me.name),
            this_session=gate.identity().label,
            people=[] if accounts.access.refusal(caller, "owner") else accounts.people.all(),
        )

    return routes
