import os

from flask import Flask, request
from standardwebhooks import Webhook

from planpact import Client

asha = Client(os.environ["PLANPACT_URL"], os.environ["PLANPACT_TOKEN"])
webhook = Webhook(os.environ["PLANPACT_WEBHOOK_SECRET"])
app = Flask(__name__)


@app.post("/move")
def move():
    plan = asha.open(scenario="move")
    proposal = plan.call("create_proposal")["proposal_id"]
    return {"approve_at": plan.call("request_approval", proposal_id=proposal)["page"]}


@app.post("/planpact")
def news():
    event = webhook.verify(request.get_data(), dict(request.headers))
    print(event["type"], event["data"]["page"], flush=True)
    return "", 204
