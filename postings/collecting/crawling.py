"""From a career page to its postings: by schema.org where it has that, or else by selectors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from typing import Any

from bs4 import BeautifulSoup, Tag
from django.core.exceptions import ValidationError

from gradcast.errors import RefusalError
from gradcast.importing.dates import date_readings
from gradcast.phrases import Phrase
from postings.collecting.markup import text_of
from postings.collecting.parsing import UnreadableError, parsed
from postings.collecting.requesting import web_address
from postings.collecting.schema_org import job_postings
from postings.collecting.visiting import LimitReachedError, Visit, absolute
from postings.models import CareerPage, Posting
from postings.models.postings import CONTENT, LONGEST_URL, check_web_address

MOST_POSTINGS = 5_000
_SELECTED = ["title", "employer", "city", "salary", "closes_on", "description"]
_LONGEST_NAME = 200
_DATE = re.compile(
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?(st|nd|rd|th)? [A-Za-z]{3,9},? \d{4}|[A-Za-z]{3,9}\.? \d\d?(st|nd|rd|th)?,? \d{4}"
)


@dataclass
class Harvest:
    # Values for each of CONTENT, `employer` and `closes_on`.
    postings: list[dict[str, Any]] = field(default_factory=list)
    # The last thing that went wrong.
    problem: str = ""
    # If the list was not read to its end, that says nothing of the postings that are lacking.
    is_whole: bool = True
    # The addresses of postings whose own page could not be read. Only the list told of them.
    unread: set[str] = field(default_factory=set)


def crawl(career_page: CareerPage, visit: Visit, most: int = MOST_POSTINGS) -> Harvest:
    """Raises RefusalError only if the first page cannot be read."""
    harvest, selectors, seen = Harvest(), career_page.selectors, set()
    url: str = career_page.url
    try:
        while url and url not in seen:
            seen.add(url)
            with _opened(visit, url) as (url, page):
                base = absolute(url, _link(page, "base[href]"))
                for found in _listed(page, selectors):
                    visit.check_limits()
                    if len(harvest.postings) >= most:
                        why = Phrase("Stopped after %(most)s postings.", most=most)
                        raise LimitReachedError(why)
                    found["url"] = absolute(base, found["url"]) if found["url"] else url
                    if career_page.follows_links and _is_elsewhere_on_site(found["url"], url):
                        found = _with_own_page(found, visit, selectors, harvest)
                    if found.get("title"):
                        harvest.postings.append(_tidied(found, career_page))
            link = _link(page, selectors["next"]) if "next" in selectors else ""
            following = link and absolute(base, link)
            url = following if _is_elsewhere_on_site(following, url) else ""
    except RefusalError as refusal:
        if len(seen) == 1 and not harvest.postings:
            raise
        harvest.problem, harvest.is_whole = refusal.args[0], False
    return harvest


@contextmanager
def _opened(visit: Visit, url: str) -> Iterator[tuple[str, BeautifulSoup]]:
    """The address after any redirects, and the page, whose JSON-LD may hold more markup."""
    answer = visit.page(url)
    try:
        yield answer.url, parsed(answer.body, answer.charset)
    except UnreadableError:
        why = Phrase("The markup of %(url)s is too large or too broken to be read.", url=answer.url)
        raise RefusalError(why) from None


def _listed(page: BeautifulSoup, selectors: dict[str, str]) -> Iterator[dict[str, str]]:
    stated = job_postings(page)
    first = next(stated, None)
    return chain([first], stated) if first else _selected(page, selectors)


def _is_elsewhere_on_site(link: str, page: str) -> bool:
    try:
        there, here = web_address(link), web_address(page)
    except RefusalError:
        return False
    return there.host == here.host and there.request_uri != here.request_uri


def _selected(page: BeautifulSoup, selectors: dict[str, str]) -> Iterator[dict[str, str]]:
    if "item" not in selectors:
        yield _texts(page, selectors) | {"url": ""}
        return
    for each in page.css.iselect(selectors["item"]):
        found = _texts(each, selectors) | {"url": _link(each, selectors.get("link", "a[href]"))}
        # Without a selector for the title, the item is a link or a heading.
        yield found if "title" in selectors else found | {"title": text_of(each).partition("\n")[0]}


def _texts(within: Tag, selectors: dict[str, str]) -> dict[str, str]:
    found = {name: within.select(selectors[name]) for name in _SELECTED if name in selectors}
    return {
        name: "\n".join(map(text_of, elements if name == "description" else elements[:1]))
        for name, elements in found.items()
        if elements
    }


def _link(within: Tag, selector: str) -> str:
    found = within.select_one(selector) or within
    anchor = found if found.has_attr("href") or found is within else found.select_one("a[href]")
    return str(anchor.get("href", "")) if anchor else ""


def _with_own_page(
    listed: dict[str, str], visit: Visit, selectors: dict[str, str], harvest: Harvest
) -> dict[str, str]:
    try:
        with _opened(visit, listed["url"]) as (_, page):
            stated = {name: text for name, text in next(job_postings(page), {}).items() if text}
    except LimitReachedError:
        raise
    except RefusalError as refusal:
        harvest.problem = refusal.args[0]
        harvest.unread.add(_usable(listed["url"]))
        return listed
    known = {name: text for name, text in listed.items() if text}
    return _texts(page, selectors) | known | stated | {"url": listed["url"]}


def _tidied(found: dict[str, str], career_page: CareerPage) -> dict[str, Any]:
    tidy: dict[str, Any] = {}
    for name in CONTENT:
        text = found.get(name, "")
        text = text if name == "description" else " ".join(text.split())
        tidy[name] = text[: Posting._meta.get_field(name).max_length].strip()  # type: ignore[union-attr]
    return tidy | {
        "url": _usable(found["url"]) or career_page.url,
        "employer": " ".join(found.get("employer", "").split())[:_LONGEST_NAME]
        or career_page.employer,
        "closes_on": _closing_date(found.get("closes_on", "")),
    }


def _usable(url: str) -> str:
    try:
        check_web_address(address := web_address(url).url)
    except (RefusalError, ValidationError):
        return ""
    return address if len(address) <= LONGEST_URL else ""


def _closing_date(text: str) -> date | None:
    """Where day and month could be either way round, the earlier: it must not outlast the job."""
    *_, last = [None, *_DATE.finditer(text)]
    return min(date_readings(last[0]).values(), default=None) if last else None
