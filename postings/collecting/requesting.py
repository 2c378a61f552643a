"""One HTTP request, within limits on size and time."""

import socket
import string
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPException
from urllib.parse import quote

from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError, HTTPError, LocationParseError
from urllib3.util import Url, parse_url

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from postings.collecting.addresses import Networks, addresses_of

AGENT = "Gradcast"
MOST_BYTES, MOST_SECONDS = 5 << 20, 20.0
_ADDRESSES_TRIED = 2


@dataclass
class Answer:
    url: str
    status: int
    location: str
    content_type: str
    charset: str | None
    body: bytes


def web_address(url: str) -> Url:
    with suppress(LocationParseError):
        parts = parse_url(url)
        if parts.scheme in ("http", "https") and parts.host and not parts.auth:
            return parts
    raise RefusalError(Phrase("%(url)s is not a plain web address.", url=url[:200]))


def request(url: str, networks: Networks) -> Answer:
    """Follows no redirect."""
    parts = web_address(url)
    *others, last = addresses_of(str(parts.host).strip("[]"), networks)[:_ADDRESSES_TRIED]
    try:
        for address in others:
            with suppress(ConnectTimeoutError):
                return _ask(parts, address)
        return _ask(parts, last)
    except (HTTPError, HTTPException, OSError) as error:
        why = getattr(error.__cause__ or error, "strerror", None) or type(error).__name__
        raise RefusalError(Phrase("%(url)s cannot be read: %(why)s.", url=url, why=why)) from None


def _ask(parts: Url, address: str) -> Answer:
    connection = (
        HTTPSConnection(address, parts.port or 443, server_hostname=str(parts.host).strip("[]"))
        if parts.scheme == "https"
        else HTTPConnection(address, parts.port or 80)
    )
    connection.timeout = MOST_SECONDS
    with closing(connection):
        connection.connect()
        # A timeout starts anew with every byte, so a server that drips has to be cut off.
        is_cut = threading.Event()
        watch = threading.Timer(MOST_SECONDS, _cut, [connection.sock, is_cut])
        watch.start()
        try:
            return _read(connection, parts)
        finally:
            watch.cancel()
            if is_cut.is_set():
                raise RefusalError(
                    Phrase(
                        "%(url)s took longer than the limit of %(seconds)s seconds.",
                        url=parts.url,
                        seconds=f"{MOST_SECONDS:g}",
                    )
                )


def _cut(line: socket.socket, is_cut: threading.Event) -> None:
    is_cut.set()
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


def _read(connection: HTTPConnection, parts: Url) -> Answer:
    headers = {"Host": str(parts.netloc), "User-Agent": AGENT, "Accept-Encoding": "gzip"}
    connection.request("GET", parts.request_uri, headers=headers, preload_content=False)
    with closing(connection.getresponse()) as response:
        body = bytearray()
        for chunk in response.stream(decode_content=True):
            body += chunk
            if len(body) > MOST_BYTES:
                raise RefusalError(
                    Phrase(
                        "%(url)s is larger than the limit of %(most)s MB.",
                        url=parts.url,
                        most=MOST_BYTES >> 20,
                    )
                )
    kind = Message()
    kind["Content-Type"] = response.headers.get("Content-Type", "text/html")
    # Headers are decoded as Latin-1, so this gives back the bytes that the server wrote.
    location = quote(response.headers.get("Location", ""), string.punctuation, "latin-1")
    return Answer(
        parts.url,
        response.status,
        location,
        kind.get_content_type(),
        kind.get_content_charset(),
        bytes(body),
    )
