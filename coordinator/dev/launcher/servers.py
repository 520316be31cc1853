"""Runs sites on production WSGI servers."""

import logging
import multiprocessing
import os
import socket
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from coordinator.dev.launcher.layout import COORDINATOR, Layout
from coordinator.dev.launcher.machine import allow_more_open_files
from coordinator.settings import Settings
from shared.logs import log_as_json
from shared.refusal import Refusal

THREADS = 400  # Idle pages may wait on 300 of them.
T = TypeVar("T")
NOTE_SECONDS = 5


def require_free_port(host: str, port: int, name: str) -> None:
    """Granian sets SO_REUSEPORT, so on its own it would quietly share the port with another copy."""
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        message = f"Port {port}, for {name}, cannot be used: {os.strerror(error.errno or 0)}."
        raise Refusal(
            "port_in_use", message, "Stop what is using it, or choose other ports with --port."
        ) from None


def serve_site(layout: Layout, name: str, port: int | None = None) -> None:
    port = port or layout.port_of(name)
    serve_app(partial(_create_app, layout, name, port), layout.bind, port, name)


def serve_app(create: Callable[[], WSGIApplication], host: str, port: int, name: str) -> None:
    """One site on Granian, the fastest server here. Its worker is a child process, which builds the app."""
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    require_free_port(host, port, name)
    server = Granian(
        name,
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        blocking_threads=THREADS,
        websockets=False,
        log_level=LogLevels.error,
        workers_kill_timeout=1,
    )
    server.serve(target_loader=partial(_in_worker, create), wrap_loader=False)


def serve_together(layout: Layout, names: Sequence[str]) -> None:
    """Several sites in one process, to save memory. Granian binds one port only; Waitress binds many."""
    from waitress.server import create_server

    ports = {name: layout.port_of(name) for name in names}
    apps = _in_worker(lambda: {str(port): _create_app(layout, name, port) for name, port in ports.items()})

    def by_port(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return apps[environ["SERVER_PORT"]](environ, start_response)

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    listen = " ".join(f"{layout.bind}:{port}" for port in apps)
    create_server(by_port, listen=listen, threads=THREADS, connection_limit=900, asyncore_use_poll=True).run()


def _in_worker(create: Callable[[], T]) -> T:
    die_with_parent()
    log_as_json()
    allow_more_open_files()
    try:
        return create()
    except Refusal as refusal:
        raise SystemExit(f"{refusal.message} {refusal.fix}") from None
    except OSError as error:
        raise SystemExit(f"The site cannot start: {error}.") from None


def die_with_parent() -> None:
    """After `kill -9` of the parent, an orphan would keep the port and go on driving commits."""
    if parent := multiprocessing.parent_process():

        def watch() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()


def _create_app(layout: Layout, name: str, port: int) -> WSGIApplication:
    if name != COORDINATOR:
        from providers.bundled import create_site_app

        return create_site_app(layout.site_config(name))
    return coordinator_app(layout.settings(), port)


def coordinator_app(settings: Settings, port: int) -> WSGIApplication:
    from coordinator import planner
    from coordinator.app.sweep import repeat
    from coordinator.app.wiring import build
    from coordinator.dev.conformance.connected import examine_connected
    from coordinator.ui.server_file import ServerFile
    from coordinator.ui.web.app import create_app

    coordinator = build(settings, examine=examine_connected)
    app = create_app(coordinator)
    accounts = coordinator.services.accounts
    written = None

    def leave_note() -> None:
        nonlocal written
        note = ServerFile(f"http://127.0.0.1:{port}", accounts.agent_token, accounts.owner_token)
        if note != written:
            note.write(settings.data)
            written = note

    leave_note()
    # The tokens may be replaced at another replica, or by a command that dies before it has noted them.
    repeat(leave_note, NOTE_SECONDS, coordinator.start_background())
    planner.warm_up()
    return app
