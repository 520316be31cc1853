"""A bundled site in this process with one seeded sandbox, and the people desk's two users."""

from datetime import UTC, date, datetime

from providers.simulated.people import create_app
from tests.support.signer import ORIGIN, control_header, sign_in_path, site_config

TODAY = date(2027, 9, 2)


class Site:
    def __init__(self, name, folder, make):
        self.name = name
        self.client = make(site_config(folder, name)).test_client()
        assert self.control("seed", today=str(TODAY))["ok"]

    def control(self, name, **body):
        headers = control_header(self.name)
        return self.client.post(f"/s/one/control/{name}", json=body, headers=headers).json

    def ask(self, tool, **arguments):
        return self.client.post(f"/s/one/tools/{tool}", json=arguments).json["data"]


class PeopleDesk(Site):
    """Acts as the agent (`call`) and as the person (`act`), on a clock that a test can move."""

    def __init__(self, folder):
        self.now = datetime(2027, 9, 2, 9, tzinfo=UTC)
        super().__init__("people", folder, lambda config: create_app(config, lambda: self.now))
        self.client.get(sign_in_path("people"))
        assert self.client.get("/s/one/desk").status_code == 200

    def call(self, tool, route="tools", **arguments):
        return self.client.post(
            f"/s/one/desk/{route}/{tool}", json=arguments, headers={"Origin": ORIGIN}
        ).json

    def act(self, tool, **arguments):
        return self.call(tool, "actions", **arguments)

    def targets(self):
        """Each tool that an agent is offered, with the employees that it may name."""
        tools = self.client.get("/s/one/desk/tools").json["tools"]
        return {
            tool["name"]: tool["inputSchema"]["properties"].get("employee", {}).get("enum") for tool in tools
        }

    def file(self, employee):
        return self.call("read_personnel_file", employee=employee)["data"]

    def facts(self):
        return {each["id"]: each for each in self.ask("get_facts")["resources"]}

    def log(self, since=1):
        return [
            (row["actor"], row["what"])
            for row in self.call("get_changes_since", version=since)["data"]["changes"]
        ]
