"""A process studio to test against, and ways to write graphs briefly."""

from datetime import timedelta

from pydantic import TypeAdapter

from providers.showcase.process import create_app
from providers.showcase.process.domain.batch import Operation, apply_all
from providers.showcase.process.domain.graph import Graph
from shared.times import real_clock
from tests.support.signer import ORIGIN, sign_in_path, site_config

OPERATIONS = TypeAdapter(list[Operation])


def add(id, kind="action", **fields):
    return {"op": "add_step", "id": id, "kind": kind, "name": id.title(), **fields}


def connect(source, target, **fields):
    return {"op": "connect_steps", "source": source, "target": target, **fields}


def disconnect(source, target):
    return {"op": "disconnect_steps", "source": source, "target": target}


def update(step, **fields):
    return {"op": "update_step", "step": step, **fields}


def demand(**fields):
    return {"op": "set_demand", **fields}


def build(*operations, onto=None):
    return apply_all(onto or Graph(), OPERATIONS.validate_python(operations))


def studio_app(folder, origin=ORIGIN, clock=real_clock):
    return create_app(site_config(folder, "process", origin), clock)


class Session:
    """The owner's browser: `agent` calls tools and `person` clicks."""

    def __init__(self, folder, template="refund"):
        self.skipped = timedelta()
        self.client = studio_app(folder, ORIGIN, lambda: real_clock() + self.skipped).test_client()
        self.client.get(sign_in_path("process"))
        self.path = self.post("/actions/open_process", name="Refunds", template=template)["data"]["path"]

    def post(self, url, /, **arguments):
        return self.client.post(url, json=arguments, headers={"Origin": ORIGIN}).json

    def agent(self, tool, /, **arguments):
        return self.post(f"{self.path}/tools/{tool}", **arguments)

    def person(self, action, /, **arguments):
        return self.post(f"{self.path}/actions/{action}", **arguments)

    def tools(self):
        return {tool["name"]: tool for tool in self.client.get(f"{self.path}/tools").json["tools"]}

    def step(self, step, **scope):
        return self.agent("inspect_step", step=step, **scope)["data"]["step"]

    def page(self, query=""):
        response = self.client.get(f"{self.path}?{query}")
        assert response.status_code == 200
        return response.text

    @property
    def version(self):
        return self.client.get(f"{self.path}/live").json["version"]

    def refusal(self, caller, tool, /, **arguments):
        """The error of a call that must be refused with nothing written."""
        before = self.version
        envelope = caller(tool, **arguments)
        assert not envelope["ok"], envelope
        assert self.version == before
        return {**envelope["error"], **envelope["data"]}
