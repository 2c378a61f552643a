"""The JobPosting items of a page, from JSON-LD or microdata."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bs4 import BeautifulSoup, Tag

from postings.collecting.markup import text_of, without_markup

_DESCRIBING = ["description", "responsibilities", "qualifications", "skills"]
_DEEPEST = 8


def job_postings(page: BeautifulSoup) -> list[dict[str, str]]:
    items: list[dict[str, Any]] = []
    for script in page.select("script[type*='ld+json' i]"):
        with suppress(ValueError, RecursionError):
            items += _postings_in(json.loads(script.get_text(), strict=False))
    items = items or [_microdata(each) for each in page.select("[itemtype$='/JobPosting']")]
    return [_fields(each) for each in items]


def _postings_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and "JobPosting" in str(value.get("@type")):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _postings_in(each)


def _microdata(scope: Tag, depth: int = 0) -> dict[str, Any]:
    item: dict[str, Any] = {}
    for each in scope.select("[itemprop]") if depth < _DEEPEST else ():
        if each.find_parent(itemscope=True) is scope:
            name = str(each["itemprop"])
            given = (
                each.get("content") or each.get("datetime") or (name == "url" and each.get("href"))
            )
            is_item = each.has_attr("itemscope")
            item.setdefault(
                name, _microdata(each, depth + 1) if is_item else given or text_of(each)
            )
    return item


def _text(value: Any, *path: str) -> str:
    """A property may be text, a thing with a property on this path, or a list of either."""
    if isinstance(value, list):
        texts = (_text(each, *path) for each in value if not isinstance(each, list))
        return ", ".join(dict.fromkeys(filter(None, texts)))
    if isinstance(value, dict):
        name = next((each for each in path if value.get(each)), None)
        return _text(value[name], *path[path.index(name) + 1 :]) if name else ""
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
        "salary": _salary(item.get("baseSalary")),
        "education": _text(item.get("educationRequirements"), "credentialCategory", "name"),
        "url": url if isinstance(url, str) else "",
        "closes_on": _text(item.get("validThrough")),
    }


def _salary(salary: Any) -> str:
    if not isinstance(salary, dict):
        return _text(salary)
    amount = salary | (salary["value"] if isinstance(salary.get("value"), dict) else {})
    ends = (_text(amount.get(name)) for name in ("minValue", "maxValue"))
    figure = "-".join(filter(None, ends)) or _text(amount.get("value"))
    period = _text(amount.get("unitText")).lower()
    return figure and f"{_text(amount.get('currency'))} {figure}{period and '/'}{period}".strip()
