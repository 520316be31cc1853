"""A loopback proxy between a connector and its service, on which things go wrong when told to."""

import re
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3

_OWN_HEADERS = ("content-length", "transfer-encoding", "connection", "content-encoding", "date", "server")


class Wire(ThreadingHTTPServer):
    """A request is named by a pattern that is searched for in `METHOD /path?query body`."""

    request_queue_size = 64

    def __init__(self, service):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.service = service
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.armed = {}
        self.delayed = []
        self.seen = []

    def on_next(self, pattern, mishap):
        """`mishap` gets a function that delivers the next such request; it returns the reply, or None."""
        self.armed[pattern] = mishap

    def lose_reply(self, pattern):
        self.on_next(pattern, lambda deliver: deliver() and None)

    def lose_request(self, pattern):
        self.on_next(pattern, lambda deliver: None)

    def delay(self, pattern):
        """The caller is cut off, and the request waits in `delayed`."""
        self.on_next(pattern, self.delayed.append)

    def answer(self, pattern, status, body=b"", *, delivered=False):
        """Something on the way answers in the service's place."""
        reply = urllib3.HTTPResponse(body, status=status)
        self.on_next(pattern, lambda deliver: (delivered and deliver(), reply)[1])

    def count(self, pattern):
        return sum(bool(re.search(pattern, each)) for each in self.seen)

    def mishap_for(self, request):
        self.seen.append(request)
        pattern = next((each for each in list(self.armed) if re.search(each, request)), None)
        return self.armed.pop(pattern, None)


class _Handler(BaseHTTPRequestHandler):
    # Connections are kept, as a real server's are: a client may quietly repeat a request when one dies.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        url = self.server.service + self.path
        deliver = partial(
            urllib3.request, self.command, url, body=body, headers=headers, retries=False, timeout=60
        )
        mishap = self.server.mishap_for(f"{self.command} {self.path} {body.decode(errors='replace')}")
        reply = mishap(deliver) if mishap else deliver()
        self.close_connection = not reply
        if reply:
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in reply.headers.items():
                    if name.lower() not in _OWN_HEADERS:
                        self.send_header(name, value)
                self.send_header("Content-Length", str(len(reply.data or b"")))
                self.end_headers()
                self.wfile.write(reply.data or b"")

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_PROPFIND = do_REPORT = forward

    def log_message(self, *_):
        pass


@contextmanager
def wire_to(service):
    with Wire(service) as wire:
        threading.Thread(target=wire.serve_forever, kwargs={"poll_interval": 0.01}).start()
        try:
            yield wire
        finally:
            wire.shutdown()
