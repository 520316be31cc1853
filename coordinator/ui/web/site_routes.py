"""The studio, the people desk and the practice room, behind this coordinator's tokens and passkeys."""

from urllib.parse import urlencode

from flask import Blueprint, Response, redirect, render_template, request
from pydantic import Field
from werkzeug import Response as AnyResponse

from coordinator.adapters.providers.shared_sites import SharedSites
from coordinator.app.services import Services
from coordinator.ui.tools.inputs import Guarded
from shared.models import validate
from shared.protocol.errands import Question
from shared.protocol.visits import VISITS_PATH, AskVisit, Visit
from shared.tools.dispatch import OWNER
from shared.tools.envelope import raise_if_refused
from shared.web.gate import Gate
from shared.web.site import envelope_response, json_body, json_response


class Decision(Guarded):
    fingerprint: str = Field(max_length=64)


def site_routes(services: Services, gate: Gate) -> Blueprint:
    routes = Blueprint("sites", __name__)
    sites = SharedSites(services.settings, services.key)

    @routes.get("/sites/<site>/tools")
    @routes.get("/sites/<site>/w/<item>/tools")
    @routes.post("/sites/<site>/tools/<name>")
    @routes.post("/sites/<site>/w/<item>/tools/<name>")
    def tools(site: str, **_: str) -> Response:
        agent = gate.agent().agent
        body = (json_body() or {}) if request.method == "POST" else None
        answer = sites.forward(site, request.path.removeprefix(f"/sites/{site}"), body, agent=agent)
        return envelope_response(answer) if "ok" in answer else json_response(answer)

    @routes.get("/sites/<site>/w/<item>/decision")
    def question(site: str, item: str) -> str:
        gate.person()
        asked = Question.model_validate(raise_if_refused(sites.forward(site, f"/w/{item}/decision"))["data"])
        return render_template(
            "owner/site_decision.html", asked=asked, back=sites.site(site).origin + asked.page
        )

    @routes.post("/sites/<site>/w/<item>/decision")
    def decide(site: str, item: str) -> Response:
        caller, given = gate.person(), validate(Decision, json_body())
        purpose = {"action": "decide", "site": site, "item": item, "fingerprint": given.fingerprint}
        how = services.guard.consent(caller, purpose, given.passkey).how
        answer = sites.forward(site, f"/w/{item}/decision", {}, fingerprint=given.fingerprint, how=how)
        return envelope_response(answer)

    @routes.get("/visit/<name>")
    def visit(name: str) -> AnyResponse:
        """Signs the owner in at a bundled site, which never sees the coordinator's session."""
        gate.person()
        origin, ticket = sites.site(name).origin, services.accounts.visits.ticket(gate.identity(), name)
        return redirect(
            f"{origin}/signin?{urlencode({'ticket': ticket, 'next': request.args.get('next', '')})}"
        )

    @routes.post(VISITS_PATH)
    def vouch() -> Response:
        asked = validate(AskVisit, json_body())
        secret = services.accounts.visits.answer(asked.site, asked.step, asked.secret)
        needs_passkey = secret is not None and services.guard.method(OWNER, real=False) == "passkey"
        answer = Visit(nonce=asked.nonce, secret=secret, needs_passkey=needs_passkey)
        return Response(services.key.sign(answer), mimetype="text/plain")

    return routes
