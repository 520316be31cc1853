"""compose.yaml's services as separate processes, each with its own command, environment and volume."""

import os
import urllib.error
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from coordinator.dev.launcher.layout import NAMES
from coordinator.dev.launcher.stack import free_port_range
from tests.support.servers import Service
from tests.support.stack import Stack, Workspace

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_text())["services"]
MOVE = ["electricity", "movers", "mail", "internet"]


def test_every_site_is_a_service_on_its_own_loopback_port_and_volume():
    assert [name for name, service in SERVICES.items() if "profiles" not in service] == list(NAMES)
    for port, name in enumerate(NAMES, 8400):
        service = SERVICES[name]
        assert service["command"] == ["planpact", "serve", name]
        assert service["ports"] == [f"127.0.0.1:{port}:{port}"]
        assert service["volumes"] == [f"{name}:{service['environment']['PLANPACT_DATA']}"]
        assert f":{port}/healthz" in service["healthcheck"]["test"][-1]


@pytest.mark.slow
def test_the_story_and_the_sign_in_survive_a_restart_of_every_service(tmp_path):
    port = free_port_range()

    def start(name):
        env = {
            key: value for key, value in SERVICES[name]["environment"].items() if not value.startswith("${")
        }
        # Here there is no container network: loopback stands in for it, and a folder for the volume.
        env["PLANPACT_INTERNAL_URL"] = env["PLANPACT_INTERNAL_URL"].replace("{name}", "127.0.0.1")
        env |= {
            "PLANPACT_BIND": "127.0.0.1",
            "PLANPACT_DATA": str(tmp_path / name),
            "PLANPACT_PORT": str(port),
        }
        return Service(SERVICES[name]["command"][1:], {**os.environ, **env}, port + NAMES.index(name))

    with ExitStack() as cleanup:
        services = [start(name) for name in ["coordinator", *MOVE]]
        for service in services:
            cleanup.callback(service.kill)
        for service in services:
            service.ready()
        stack = Stack(tmp_path / "coordinator", port)
        browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
        browser.addheaders = [("Accept", "text/html")]
        with pytest.raises(urllib.error.HTTPError) as signed_out:
            browser.open(stack.origin)
        assert "docker compose exec coordinator planpact link" in signed_out.value.read().decode()
        browser.open(stack.cli("link").stdout.strip())

        move = Workspace(stack, stack.cli("new", "move").stdout.strip())
        assert stack.cli("fault", "internet", "slot-lost").returncode == 0
        assert move.carry_out() == "partial"
        for service in services:
            service.kill()
        assert "planpact up" in stack.cli("tools", move.id).stderr
        for service in services:
            service.start()
        for service in services:
            service.ready()

        assert browser.open(move.page).status == 200
        assert move.carry_out("propose_repair") == "committed"
        for provider in MOVE:
            assert [row["status"] for row in stack.cli_json("bookings", provider)].count("confirmed") == 1


def test_it_needs_no_recent_engine_and_reaches_the_host():
    assert not any("start_interval" in service.get("healthcheck", {}) for service in SERVICES.values())
    assert "host.docker.internal:host-gateway" in SERVICES["coordinator"]["extra_hosts"]
