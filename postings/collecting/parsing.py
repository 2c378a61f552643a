"""Parsing a stranger's HTML, within limits on time, size and depth."""

import time
import warnings
from typing import Any

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag, UnusualUsageWarning

MOST_ELEMENTS, MOST_SECONDS = 100_000, 10.0
# Anything deeper becomes a sibling, as in a browser. Selectors are slow in a deep tree.
_DEEPEST = 200
# HTML lets these end tags be left out, which Python's parser does not know.
# For each start tag: what it ends, and the elements beyond which it does not look.
_ENDS = {
    "li": ({"li"}, {"ul", "ol", "menu"}),
    "p": ({"p"}, {"div", "li", "td", "dd", "section", "article"}),
    "tr": ({"tr"}, {"table"}),
    **dict.fromkeys(["td", "th"], ({"td", "th"}, {"tr", "table"})),
    **dict.fromkeys(["dt", "dd"], ({"dt", "dd"}, {"dl"})),
}


class UnreadableError(Exception):
    """The markup is broken beyond repair, or is beyond the limits."""


class _Page(BeautifulSoup):
    def reset(self) -> None:
        super().reset()
        self._elements, self._ends_at = 0, time.monotonic() + MOST_SECONDS

    def handle_starttag(self, name: str, *more: Any, **named: Any) -> Tag | None:
        self._elements += 1
        self._check_limits()
        self.endData()
        ended, bounds = _ENDS.get(name, ((), ()))
        for each in reversed(self.tagStack if ended else []):
            if each.name in ended:
                self.handle_endtag(each.name)
            if each.name in ended or each.name in bounds:
                break
        if len(self.tagStack) > _DEEPEST:
            self.popTag()
        return super().handle_starttag(name, *more, **named)

    def handle_data(self, data: str) -> None:
        # Some unfinished markup is searched to its end again for every piece of text.
        self._check_limits()
        super().handle_data(data)

    def _check_limits(self) -> None:
        if self._elements > MOST_ELEMENTS or time.monotonic() > self._ends_at:
            raise UnreadableError


def parsed(markup: bytes | str, charset: str | None = None) -> BeautifulSoup:
    try:
        with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
            return _Page(markup, "html.parser", from_encoding=charset)
    except (ParserRejectedMarkup, ValueError) as error:
        raise UnreadableError from error
