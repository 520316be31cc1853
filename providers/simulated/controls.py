"""A simulation's controls: seed a sandbox, arm a fault, read the ledger. Never agent tools."""

from datetime import date

from flask import Flask, Response, request
from pydantic import Field

from providers.kit.ledger import all_reservations
from providers.simulated.faults import Faults
from providers.simulated.simulation import Simulation
from shared.models import Count, Id, Json, Model, validate
from shared.project import OwnProject
from shared.protocol.site_config import SiteConfig
from shared.refusal import Refusal
from shared.tools.envelope import Reply, accepted
from shared.web.gate import bearer_token, check_ticket
from shared.web.site import envelope_response, json_body

MAX_PROJECT_BYTES = 4 * 2**20
LEDGER_PAGE = 500  # With their mandates, this many rows stay well inside MAX_REPLY_BYTES.


class Seed(Model):
    today: date = Field(ge=date(1971, 1, 1), le=date(2990, 1, 1))


class Arm(Model):
    fault: Id | None


class LedgerPage(Model):
    sandbox: Id | None = None
    after: Count = 0


def done(summary: str, data: Json | None = None) -> Response:
    return envelope_response(accepted(Reply(summary, data)))


def add_controls(app: Flask, config: SiteConfig, simulation: Simulation) -> None:
    """Also guards any route with `/control/` in it that the site adds later."""

    @app.before_request
    def require_ticket() -> None:
        is_control = request.url_rule and "/control/" in request.url_rule.rule
        if is_control and not check_ticket(bearer_token(), config.trusted_key, "control", config.name):
            message = "Controls need a ticket from the coordinator that this site trusts."
            raise Refusal("signed_out", message, "Use the coordinator's fault panel or `planpact fault`.")

    @app.post("/s/<sandbox>/control/seed")
    def seed(sandbox: str) -> Response:
        simulation.seed(sandbox, validate(Seed, json_body()).today)
        return done("The sandbox is ready.")

    @app.post("/s/<sandbox>/control/project")
    def project(sandbox: str) -> Response:
        request.max_content_length = MAX_PROJECT_BYTES
        own = validate(OwnProject, json_body())
        with simulation.open(sandbox) as opened:
            opened.state.setdefault("project", own.as_json())
            opened.save()
        return done("The sandbox serves the project.")

    @app.post("/s/<sandbox>/control/remove")
    def remove(sandbox: str) -> Response:
        with simulation.db.transaction() as db:
            db.execute("DELETE FROM reservations WHERE sandbox = ?", (sandbox,))
            db.execute("DELETE FROM sandboxes WHERE id = ?", (sandbox,))
        return done("The sandbox is gone.")

    @app.route("/s/<sandbox>/control/fault", methods=["GET", "POST"])
    def fault(sandbox: str) -> Response:
        if request.method == "POST":
            simulation.arm(sandbox, validate(Arm, json_body()).fault)
        with simulation.open(sandbox):
            trouble = simulation.trouble(sandbox) or Faults()
        armed = trouble.armed or ("down" if trouble.is_down(simulation.clock()) else None)
        return done(f"{armed or 'No fault'} is armed at {config.name}.", {"fault": armed})

    @app.get("/control/ledger")
    def ledger() -> Response:
        page = validate(LedgerPage, request.args.to_dict())
        rows = all_reservations(simulation.db, simulation.clock(), page.sandbox, page.after, LEDGER_PAGE)
        reservations = [
            {
                "ref": found.ref,
                "offer": found.terms and found.terms.id,
                "quantity": found.terms and found.terms.quantity,
                "status": found.status,
                "sandbox": sandbox,
                "mandate": found.mandate,
                "cancel_mandate": found.cancel_mandate,
                "confirmation": found.confirmation,
                "details": found.details,
                "fee": found.fee,
            }
            for _, sandbox, found in rows
        ]
        next_after = rows[-1][0] if len(rows) == LEDGER_PAGE else None
        return done(f"{len(rows)} reservations.", {"reservations": reservations, "next_after": next_after})
