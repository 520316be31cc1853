from click.testing import CliRunner

from coordinator.scenario_file import bundled
from coordinator.ui.cli import main
from tests.support.members import Member


def test_new_opens_a_workspace_for_whoever_the_exported_token_belongs_to(crowd):
    def new(scenario, token):
        env = {"PLANPACT_DATA": str(crowd.data), "PLANPACT_URL": crowd.origin, "PLANPACT_TOKEN": token}
        return CliRunner().invoke(main, ["new", str(scenario)], env=env)

    asha, file = Member(crowd), bundled()["move"]
    assert [new("move", asha.token).stdout.strip()] == asha.listed()
    assert "no agent can open a file" in new(file, asha.token).stderr
    assert "not signed in" in new("move", "pp_revoked").stderr
    owners = new(file, crowd.terminal.act("issue_token", {})["token"]).stdout.strip()
    assert crowd.agent.call(owners, "get_workspace")["ok"]
