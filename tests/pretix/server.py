"""A real pretix on loopback. It is AGPL, so it runs from an environment of its own and we speak only HTTP."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import urllib3
from filelock import FileLock

from coordinator.dev.launcher.stack import free_port_range
from shared.canonical import digest
from tests.support.servers import CACHE, install, is_listening
from tests.support.stack import eventually

PACKAGES = ["pretix==2026.10.1", "gunicorn==27.0.1"]
ORGANIZER = "club"
TOKEN = "a-token-that-only-this-throwaway-server-knows"
INSIDE = Path(__file__).parent / "inside"


def _environment(data, url):
    return {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(INSIDE),
        "DJANGO_SETTINGS_MODULE": "offline_settings",
        "PRETIX_CONFIG_FILE": os.devnull,
        "PRETIX_PRETIX_DATADIR": str(data),
        "PRETIX_PRETIX_URL": url,
        "PRETIX_PRETIX_ECB_RATES": "off",
    }


def _installed():
    """The cached environment's Python, and a data folder to copy."""
    recipe = [*PACKAGES, sys.version, ORGANIZER, TOKEN, *(f.read_text() for f in sorted(INSIDE.glob("*.py")))]
    home = CACHE / f"pretix-{digest(recipe)[:12]}"
    python, data, ready = home / "venv/bin/python", home / "data", home / "ready"
    with FileLock(CACHE / "pretix.lock"):
        if not ready.exists():
            shutil.rmtree(home, ignore_errors=True)
            data.mkdir(parents=True)
            install(home / "venv", PACKAGES)
            seed = [python, INSIDE / "seed.py", ORGANIZER, TOKEN]
            subprocess.run(seed, env=_environment(data, "http://127.0.0.1"), cwd=home, check=True)
            ready.touch()
    return python, data


@contextmanager
def pretix_server(folder):
    python, seeded = _installed()
    data, port = shutil.copytree(seeded, folder / "data"), free_port_range(1)
    url = f"http://127.0.0.1:{port}"
    # Several workers on SQLite give lock errors.
    options = ["-b", f"127.0.0.1:{port}", "--workers", "1", "--timeout", "120", "--no-control-socket"]
    command = [python, "-m", "gunicorn", "pretix.wsgi", *options]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, env=_environment(data, url), cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            eventually(lambda: is_listening(port), 60)
            assert urllib3.request("GET", f"{url}/api/v1/organizers/", timeout=120).status == 401
            yield url
        finally:
            process.terminate()
