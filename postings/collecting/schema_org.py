"""The JobPosting items of a page, from JSON-LD or microdata."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bs4 import BeautifulSoup, Tag

from postings.collecting.markup import text_of, without_markup

_DESCRIBING = ["description", "responsibilities", "qualifications", "skills"]
_DEEPEST = 8
# Publishing systems wrap the JSON in a comment or CDATA, or end it with a semicolon.
_JSON_START = re.compile(r"\{|(?<!CDATA)\[\s*\{")


def job_postings(page: BeautifulSoup) -> Iterator[dict[str, str]]:
    things: list[dict[str, Any]] = []
    for script in page.select("script[type*='ld+json' i]"):
        with suppress(ValueError, RecursionError):
            if start := _JSON_START.search(text := script.get_text()):
                things += _things_in(
                    json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]
                )
    by_id = {str(each["@id"]): each for each in things if "@id" in each and len(each) > 2}
    items = [
        {name: _resolved(value, by_id) for name, value in each.items()}
        for each in things
        if "JobPosting" in str(each.get("@type"))
    ]
    scopes = () if items else page.select("[itemscope][itemtype*='/JobPosting']")
    return map(_fields, items or map(_microdata, scopes))


def _things_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _things_in(each)


def _resolved(value: Any, by_id: dict[str, Any]) -> Any:
    """An employer or a place may be described once, and elsewhere only named by its ID."""
    if isinstance(value, list):
        return [_resolved(each, by_id) for each in value if not isinstance(each, list)]
    return by_id.get(str(value.get("@id")), {}) | value if isinstance(value, dict) else value


def _microdata(scope: Tag, depth: int = 0) -> dict[str, Any]:
    item: dict[str, Any] = {}
    waiting = scope.contents[::-1] if depth < _DEEPEST else []
    while waiting:
        if not isinstance(each := waiting.pop(), Tag):
            continue
        is_item = each.has_attr("itemscope")
        if not is_item:
            waiting += reversed(each.contents)
        for name in {*str(each.get("itemprop", "")).split()} - {*item}:
            given = (
                each.get("content") or each.get("datetime") or (name == "url" and each.get("href"))
            )
            item[name] = _microdata(each, depth + 1) if is_item else given or text_of(each)
    return item


def _text(value: Any, *path: str) -> str:
    """A property may be text, a thing with a property on this path, or a list of either."""
    if isinstance(value, list):
        texts = (_text(each, *path) for each in value if not isinstance(each, list))
        return ", ".join(dict.fromkeys(filter(None, texts)))
    if isinstance(value, dict):
        name = next((each for each in path if value.get(each)), None)
        if name:
            return _text(value[name], *path[path.index(name) + 1 :])
        value = value.get("@value")
    return "" if value is None else without_markup(str(value))


def _fields(item: dict[str, Any]) -> dict[str, str]:
    described = (_text(item.get(name), "name", "description") for name in _DESCRIBING)
    place = _text(item.get("jobLocation"), "address", "addressLocality", "addressRegion", "name")
    url = item.get("url")
    return {
        "title": _text(item.get("title") or item.get("name")),
        "employer": _text(item.get("hiringOrganization"), "name"),
        "description": "\n\n".join(dict.fromkeys(filter(None, described))),
        "category": _text(item.get("occupationalCategory"), "name"),
        "city": place,
        "salary": _salary(item.get("baseSalary"), item.get("salaryCurrency")),
        "education": _text(item.get("educationRequirements"), "credentialCategory", "name"),
        "url": url if isinstance(url, str) else "",
        "closes_on": _text(item.get("validThrough")),
    }


def _salary(salary: Any, currency: Any) -> str:
    if isinstance(salary, list):
        salary = next(iter(salary), None)
    if not isinstance(salary, dict):
        salary = {"value": salary}
    amount = (
        {"currency": currency}
        | salary
        | (salary["value"] if isinstance(salary.get("value"), dict) else {})
    )
    ends = (_text(amount.get(name)) for name in ("minValue", "maxValue"))
    # Job boards write 0 for a salary that is not stated.
    figure = "-".join(each for each in ends if each.strip("0.")) or _text(amount.get("value"))
    period = _text(amount.get("unitText")).lower()
    return (
        figure.strip("0.")
        and f"{_text(amount.get('currency'))} {figure}{period and '/'}{period}".strip()
    )
