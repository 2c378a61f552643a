"""Fetching pages as a polite visitor: by robots.txt, and with pauses."""

import time
from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import urljoin

from protego import Protego

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from postings.collecting.addresses import Networks
from postings.collecting.requesting import AGENT, Answer, request, web_address

MOST_REDIRECTS, MOST_REQUESTS, MOST_SECONDS = 5, 250, 300.0
_REDIRECTS = {301, 302, 303, 307, 308}
# As much as RFC 9309 asks a crawler to read.
_ROBOTS_BYTES = 500 << 10


class LimitReachedError(RefusalError):
    """The visit has had its share of requests or time."""


def absolute(base: str, link: str) -> str:
    """Nothing, for a link that is no address."""
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return ""


class Visit:
    def __init__(self, networks: Networks, pause: float, on_request: Callable[[], None]) -> None:
        self._networks, self._pause, self._on_request = networks, pause, on_request
        self._rules: dict[str, Protego] = {}
        self._requests = 0
        self._last_at, self._ends_at = float("-inf"), time.monotonic() + MOST_SECONDS

    def page(self, url: str) -> Answer:
        answer = self._follow(url, self._if_allowed)
        if answer.status != HTTPStatus.OK:
            raise _status_refusal(answer)
        if "html" not in answer.content_type:
            raise RefusalError(Phrase("%(url)s is not a web page.", url=answer.url))
        return answer

    def check_limits(self, at: float | None = None) -> None:
        if self._requests > MOST_REQUESTS or (at or time.monotonic()) > self._ends_at:
            raise LimitReachedError(
                Phrase(
                    "Stopped at the limit of %(requests)s requests or %(minutes)s minutes.",
                    requests=MOST_REQUESTS,
                    minutes=round(MOST_SECONDS / 60),
                )
            )

    def _follow(self, url: str, get: Callable[[str], Answer]) -> Answer:
        answer = get(url)
        for _ in range(MOST_REDIRECTS):
            if answer.status in _REDIRECTS:
                answer = get(absolute(answer.url, answer.location))
        if answer.status in _REDIRECTS:
            raise RefusalError(
                Phrase("%(url)s redirects more than %(most)s times.", url=url, most=MOST_REDIRECTS)
            )
        return answer

    def _if_allowed(self, url: str) -> Answer:
        parts = web_address(url)
        site = f"{parts.scheme}://{parts.netloc}"
        if site not in self._rules:
            self._rules[site] = self._robots(site)
        rules = self._rules[site]
        if not rules.can_fetch(parts.url, AGENT):
            raise RefusalError(Phrase("The site's robots.txt forbids %(url)s.", url=url))
        return self._paced(url, rules.crawl_delay(AGENT) or 0)

    def _robots(self, site: str) -> Protego:
        answer = self._follow(f"{site}/robots.txt", self._paced)
        # A site without the file allows everything. One that cannot serve it allows nothing.
        if answer.status >= 500 or answer.status == HTTPStatus.TOO_MANY_REQUESTS:
            raise _status_refusal(answer)
        rules = answer.body[:_ROBOTS_BYTES] if answer.status == HTTPStatus.OK else b""
        return Protego.parse(rules.decode("utf-8-sig", "replace"))

    def _paced(self, url: str, asked_pause: float = 0) -> Answer:
        starts_at = max(self._last_at + max(self._pause, asked_pause), time.monotonic())
        self._requests += 1
        self.check_limits(starts_at)
        time.sleep(max(starts_at - time.monotonic(), 0))
        self._on_request()
        try:
            return request(url, self._networks)
        finally:
            self._last_at = time.monotonic()


def _status_refusal(answer: Answer) -> RefusalError:
    why = Phrase("%(url)s answered with status %(status)s.", url=answer.url, status=answer.status)
    return RefusalError(why)
