"""Providers that are not next door: behind TLS or a proxy. Every server here is on loopback."""

import os
import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from planpact import connections, http
from planpact.http import fetch
from shared.refusal import Refusal
from tests.support.faulty import InProcess, stand_in
from tests.support.stack import eventually


@pytest.fixture(autouse=True)
def no_spare_connections(monkeypatch):
    monkeypatch.setattr(http, "_idle", connections.IdleConnections())
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


class Echo(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        self.server.open.add(self)
        super().handle()
        self.server.open.remove(self)

    def do_GET(self):
        self.server.gate.wait(10)
        self.wfile.write(
            b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(self.path), self.path.encode())
        )


@contextmanager
def echo(together=1):
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.open, server.gate = set(), threading.Barrier(together)
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def get(url):
    return fetch(url, seconds=20, max_bytes=1000).body.decode()


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "ALL_PROXY"])
def test_proxy_variables_apply_except_to_loopback(monkeypatch, variable):
    with echo() as proxy, echo() as local:
        monkeypatch.setenv(variable, proxy.url)
        # Only a proxy is sent the whole address.
        assert get("http://shop.invalid/offers") == "http://shop.invalid/offers"
        assert get(f"{local.url}/offers") == "/offers"
        assert get(f"http://localhost:{local.server_port}/offers") == "/offers"


def test_idle_connections_are_capped_and_expire(monkeypatch):
    monkeypatch.setattr(connections, "MOST_IDLE", 2)
    monkeypatch.setattr(connections, "IDLE_SECONDS", 2)
    with echo(together=4) as server:
        callers = [threading.Thread(target=get, args=[server.url]) for _ in range(4)]
        for caller in callers:
            caller.start()
        for caller in callers:
            caller.join()
        eventually(lambda: len(server.open) == 2)
        eventually(lambda: not server.open)


def self_signed(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=A test")
    day, address = timedelta(days=1), x509.IPAddress(ip_address("127.0.0.1"))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    return path


def test_a_provider_behind_tls_is_booked_only_if_its_certificate_is_trusted(stack, tmp_path, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate := self_signed(tmp_path / "site.pem"))
    with stand_in(stack.layout.site("internet").address, tls=context) as internet:
        with pytest.raises(Refusal, match="certificate"):
            InProcess(stack, tmp_path, internet=internet.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        move = InProcess(stack, tmp_path, internet=internet.url)
        assert move.carry_out() == "committed"
        assert "confirm_hold" in internet.calls
    move.assert_promises()
