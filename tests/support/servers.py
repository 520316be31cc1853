"""PostgreSQL, Temporal and single Planpact services as throwaway processes on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from coordinator.dev.launcher.stack import free_port_range, wait_until_healthy
from tests.support.stack import PLANPACT, eventually


def program(name, *folders):
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders)))
    assert found, f"{name} is not on PATH; docs/development.md says how to install it"
    return found


CACHE = Path(os.environ.get("PLANPACT_TEST_CACHE") or Path(__file__).parents[2] / ".cache").resolve()


def install(venv, packages):
    """An environment of its own, for a program that is not ours."""
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run([*uv, "pip", "install", "--python", venv / "bin/python", *packages], check=True)


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


class Service:
    def __init__(self, arguments, env, port=None):
        self.arguments, self.env, self.port = [str(each) for each in arguments], env, port
        self.start()

    def start(self):
        self.process = subprocess.Popen([*PLANPACT, *self.arguments], env=self.env, stdout=subprocess.DEVNULL)

    def ready(self):
        wait_until_healthy(f"http://127.0.0.1:{self.port}", lambda: self.process.poll() is None)

    def kill(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        if self.port:
            eventually(lambda: not is_listening(self.port))


class PostgresServer:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port_range(1)
        self._databases = 0
        self._run("initdb", "--auth=trust", "--username=planpact", "--encoding=UTF8", "--no-sync")

    def _run(self, name, *arguments):
        binary = program(name, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
        user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if user:
            shutil.chown(self._folder, user)
        command = [binary, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, check=True, user=user, cwd=self._folder, stdout=subprocess.DEVNULL)

    def control(self, action):
        """Stopping is a crash: no checkpoint, and every connection dropped."""
        options = f"-p {self._port} -k {self._folder} -c listen_addresses=127.0.0.1"
        self._run("pg_ctl", "-w", "-m", "immediate", "-o", options, "-l", f"{self._folder}/log", action)

    def new_database(self):
        import psycopg

        self._databases += 1
        server = f"postgresql://planpact@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE test{self._databases}")
        return f"{server}/test{self._databases}"


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory() as folder:
        server = PostgresServer(folder)
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop")


@contextmanager
def temporal_server(folder):
    temporal, port = program("temporal"), free_port_range(1)
    address = f"127.0.0.1:{port}"
    start = [temporal, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    start += ["--db-filename", f"{folder}/temporal.db", "--log-level", "never"]
    health = [temporal, "operator", "namespace", "describe", "-n", "default", "--address", address]

    def is_ready():
        return is_listening(port) and subprocess.run(health, capture_output=True).returncode == 0

    with subprocess.Popen(start, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(is_ready, 60)
            yield address
        finally:
            process.kill()


@contextmanager
def listening(command, port, **options):
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    ) as process:
        try:
            eventually(lambda: is_listening(port))
            yield
        finally:
            process.kill()


def caddy(folder, sites, port, **env):
    """On loopback, with a certificate authority that nothing else on the machine is told to trust."""
    options = ["admin off", "skip_install_trust", "auto_https disable_redirects", "default_bind 127.0.0.1"]
    (folder / "Caddyfile").write_text("\n".join(["{", *options, "}", sites]))
    env |= {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    return listening([program("caddy"), "run"], port, cwd=folder, env=env)


@contextmanager
def mailpit():
    """Gives its SMTP port and the address of its API."""
    smtp = free_port_range(2)
    command = [program("mailpit"), "--smtp", f"127.0.0.1:{smtp}", "--listen", f"127.0.0.1:{smtp + 1}"]
    with listening([*command, "--disable-version-check", "--smtp-disable-rdns"], smtp + 1):
        yield smtp, f"http://127.0.0.1:{smtp + 1}/api/v1"
