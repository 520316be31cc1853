"""A loopback proxy between the site and pretix, on which things go wrong when told to."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3


class Wire(ThreadingHTTPServer):
    def __init__(self, pretix):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pretix = pretix
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.armed = {}
        self.delayed = []

    def on_next(self, action, mishap):
        """`mishap` gets a function that delivers the next such POST; it returns the reply, or None."""
        self.armed[action] = mishap

    def lose_reply(self, action):
        self.on_next(action, lambda deliver: deliver() and None)

    def delay(self, action):
        """The caller is cut off, and the request waits in `delayed`."""
        self.on_next(action, self.delayed.append)


class _Handler(BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        url = self.server.pretix + self.path
        deliver = partial(
            urllib3.request, self.command, url, body=body, headers=headers, retries=False, timeout=60
        )
        mishap = self.command == "POST" and self.server.armed.pop(self.path.split("/")[-2], None)
        if reply := mishap(deliver) if mishap else deliver():
            self.send_response(reply.status)
            self.send_header("Content-Length", str(len(reply.data)))
            self.end_headers()
            self.wfile.write(reply.data)

    do_GET = do_POST = do_PATCH = forward

    def log_message(self, *_):
        pass


@contextmanager
def wire_to(pretix):
    with Wire(pretix) as wire:
        threading.Thread(target=wire.serve_forever, kwargs={"poll_interval": 0.01}).start()
        try:
            yield wire
        finally:
            wire.shutdown()
