"""The package as users get it: built, installed in an empty environment, and run away from the checkout."""

import os
import re
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from coordinator.dev.launcher.layout import NAMES
from coordinator.scenario_file import bundled
from tests.support.stack import planpact_up

pytestmark = [pytest.mark.installed, pytest.mark.timeout(400)]

CHECKOUT = Path(__file__).parents[2]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_every_page_and_scenario(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    package = f"planpact @ git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        uv("build", "--wheel", "--out-dir", tmp_path, CHECKOUT)
        package = next(tmp_path.glob("*.whl"))
    uv("venv", "--python", sys.executable, "venv")
    uv("pip", "install", "--python", "venv", "--constraints", CHECKOUT / "constraints.txt", package)

    with planpact_up(tmp_path / "data", command=[str(tmp_path / "venv/bin/planpact")]) as stack:
        browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
        browser.open(stack.link())
        pages = [f"{stack.origin}/visit/{site}" for site in ("process", "practice", "people?next=/desk")]
        pages += [stack.layout.site(name).origin + "/" for name in NAMES if name != "connectors"]
        for scenario in bundled():
            workspace = stack.open(scenario)
            if scenario != "launch-recovery":
                assert workspace.carry_out() == "committed"
            pages += [workspace.page, f"{workspace.page}/receipt"]
        for address in pages:
            page = browser.open(address)
            assets = re.findall(r'(?:src|href)="(/[^"]+\.(?:js|css))"', page.read().decode())
            assert assets, address
            for asset in assets:
                assert browser.open(urllib.parse.urljoin(page.url, asset)).read()


@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize("platform", ["x86_64-apple-darwin", "aarch64-apple-darwin", "windows", "linux"])
def test_every_pin_has_a_wheel(platform, python):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--only-binary", ":all:"]
    command += ["--python-platform", platform, "--python-version", python]
    command += ["--constraints", "constraints.txt", "pyproject.toml"]
    env = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": "14.0"}
    resolved = subprocess.run(command, cwd=CHECKOUT, env=env, capture_output=True, text=True)
    assert resolved.returncode == 0, resolved.stderr
