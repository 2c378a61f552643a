"""A career site on loopback, for the collector to visit."""

import json
import ssl
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def json_ld(*items):
    postings = [{"@type": "JobPosting"} | each for each in items]
    text = json.dumps({"@graph": postings}).replace("</", r"<\/")
    return f'<script type="application/ld+json">{text}</script>'


def self_signed(address):
    """A key and its certificate, as PEM."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, pem = x509.Name.from_rfc4514_string("CN=Careers"), serialization.Encoding.PEM
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + certificate.public_bytes(pem)


class CareerSite:
    """`pages` maps a path to markup, (status, headers, body), or a function that answers."""

    def __init__(self, host="127.0.0.1", certificate=None):
        self.pages, self.visits = {}, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.visits.append((self.path, time.monotonic()))
                with suppress(OSError):
                    site.answer(self)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((host, 0), Handler)
        self.url = f"http://{host}:{self._server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
            self.url = self.url.replace("http", "https")

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def paths(self):
        return [path for path, _ in self.visits]

    def answer(self, handler):
        page = self.pages.get(handler.path, (404, {}, b""))
        if callable(page):
            return page(handler)
        status, headers, body = (200, {}, page.encode()) if isinstance(page, str) else page
        handler.send_response(status)
        for name, value in ({"Content-Type": "text/html; charset=utf-8"} | headers).items():
            handler.send_header(name, value)
        handler.end_headers()
        return handler.wfile.write(body)
