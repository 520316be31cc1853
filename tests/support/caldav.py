"""Real Radicale and Xandikos on loopback. They are GPL, so they run from an environment of their own."""

import re
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager

import urllib3
from filelock import FileLock
from icalendar import Calendar

from coordinator.dev.launcher.stack import free_port_range
from shared.canonical import digest
from tests.support.servers import CACHE, install, is_listening
from tests.support.stack import eventually

PACKAGES = ["radicale==3.9.4", "xandikos==0.4.11"]
PASSWORD = "known-only-to-this-throwaway-server"
_ANN = urllib3.make_headers(basic_auth=f"ann:{PASSWORD}")


def _programs():
    home = CACHE / f"caldav-{digest([*PACKAGES, sys.version])[:12]}"
    with FileLock(CACHE / "caldav.lock"):
        if not (home / "ready").exists():
            shutil.rmtree(home, ignore_errors=True)
            install(home, PACKAGES)
            (home / "ready").touch()
    return home / "bin"


@contextmanager
def caldav_server(which, folder):
    """Yields its address, and the path under which calendars can be made."""
    port = free_port_range(1)
    (folder / "users").write_text(f"ann:{PASSWORD}\n")
    options, home = {
        "radicale": (
            f"--config= --hosts=127.0.0.1:{port} --storage-filesystem-folder=data --auth-type=htpasswd "
            "--auth-htpasswd-filename=users --auth-htpasswd-encryption=plain --auth-delay=0",
            "/ann",
        ),
        "xandikos": (f"serve -d data --state-dir state --defaults -l 127.0.0.1 -p {port}", "/user/calendars"),
    }[which]
    command = [_programs() / which, *options.split()]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            eventually(lambda: is_listening(port), 60)
            yield f"http://127.0.0.1:{port}", home
        finally:
            process.terminate()


class Room:
    """One calendar, as its other users see it."""

    def __init__(self, url, home):
        self.url, self.path = url, f"{home}/room{secrets.token_hex(4)}/"
        self.request("MKCALENDAR")

    def request(self, method, name="", body=None, **headers):
        reply = urllib3.request(method, self.url + self.path + name, body=body, headers=_ANN | headers)
        assert reply.status < 300, reply.data
        return reply.data

    def add(self, *events):
        """Each is an event's lines, separated by spaces. Several are one series and its exceptions."""
        uid = secrets.token_hex(8)
        head = f"BEGIN:VEVENT UID:{uid} DTSTAMP:20270101T000000Z SUMMARY:Private"
        lines = " ".join(f"{head} {each} END:VEVENT" for each in events)
        text = "\r\n".join(f"BEGIN:VCALENDAR VERSION:2.0 PRODID:test {lines} END:VCALENDAR".split())
        self.put(f"{uid}.ics", text + "\r\n")

    def put(self, name, text):
        self.request("PUT", name, text, **{"Content-Type": "text/calendar"})

    def ours(self):
        """By name, the events that the connector has written."""
        names = set(re.findall(r"planpact-\w+\.ics", self.request("PROPFIND", Depth="1").decode()))
        return {name: Calendar.from_ical(self.request("GET", name)) for name in names}

    def standing(self):
        return {name: each for name, each in self.ours().items() if each.events[0]["STATUS"] != "CANCELLED"}
