"""The pay that a posting offers."""

import re
from functools import lru_cache

from gradcast.importing.cell_types import CellError, narrow
from gradcast.importing.numbers import read_pay

_NUMBER = r"\d{1,7}(?:[.,]\d{1,3}){0,2}(?: ?(?:[kw](?![a-z])|千|万))?"
_SIGN = r"(?:[¥$€£₹]|(?:rmb|cny|usd|eur|gbp) ?)"
_PERIOD = (
    r"(?: ?(?:/|per |an? |每) ?(?:year|yr|annum|month|mo\b|week|day|hour|hr|年|月|周|天|日|小?时)"
    r"| annually| monthly| hourly| p\.a\.|[·x*]\d\d薪)"
)
_PAY = re.compile(
    rf"(?:年薪|月薪|日薪|时薪)?[: ]?{_SIGN}?{_NUMBER}(?:元| ?(?:usd|eur|gbp|rmb|yuan))?"
    rf"(?:(?: ?[-–—~至到] ?| to ){_SIGN}?{_NUMBER})?(?:元| ?(?:usd|eur|gbp|rmb|yuan))?{_PERIOD}?",
    re.IGNORECASE,
)
# Budgets and revenues are amounts too, so a text's amount counts only just after such a word.
_ANNOUNCED = re.compile(
    r"salary|\bpays?\b|compensation|remuneration|\bwages?\b|[年月日时底]薪|薪[资酬水]|工资|待遇",
    re.IGNORECASE,
)
_IS_MONEY = re.compile(r"[¥$€£₹元千万]|\d ?[kw]|usd|eur|gbp|rmb|\d[.,]?\d{3}", re.IGNORECASE)
_NOT_PAY = re.compile(
    r" ?(%|m\b|b\b|million|billion|亿|人|名|employees|people|staff|\(k\))", re.IGNORECASE
)
_A_YEAR_OR_PLAN = re.compile(r"(19|20)\d\d|401 ?k", re.IGNORECASE)
_SHORT_PERIOD = re.compile(r"hour|\bhr\b|week|day|daily|[日天时周]", re.IGNORECASE)
_WITHIN = 40
# Where no period is named, so much is a year's pay: in a Western currency, and in any other.
_YEARLY_FROM_WESTERN, _YEARLY_FROM = 15_000, 100_000


def pay_in(text: str) -> str:
    """The words with which a description states the pay, or nothing."""
    for word in _ANNOUNCED.finditer(text):
        after = re.split("[\n。]", narrow(text[word.start() : word.end() + 2 * _WITHIN]))[0]
        for found in _PAY.finditer(after):
            words = found[0].strip(": ")
            if (
                found.start() < _WITHIN
                and _IS_MONEY.search(words)
                and not _NOT_PAY.match(after, found.end())
                and not _A_YEAR_OR_PLAN.fullmatch(words)
            ):
                return words
    return ""


@lru_cache(10_000)
def monthly_range(pay: str) -> tuple[float | None, float | None]:
    """The least and the most in a month. Pay by the hour, day or week is not converted."""
    pay = narrow(pay)
    found = next((each for each in _PAY.finditer(pay) if _IS_MONEY.search(each[0])), None)
    if found is None or _SHORT_PERIOD.search(pay):
        return None, None
    try:
        amounts, months = read_pay(found[0].replace(":", ""))
    except CellError:
        return None, None
    is_western = re.search("[$€£]|usd|eur|gbp", pay, re.IGNORECASE)
    if months is None and max(amounts) >= (_YEARLY_FROM_WESTERN if is_western else _YEARLY_FROM):
        months = 12
    least, most = (round(end(amounts) / (months or 1), 2) for end in (min, max))
    if len(amounts) == 1 and re.search(r"以上|起|\+$|\bfrom\b|at least", pay, re.IGNORECASE):
        return least, None
    if len(amounts) == 1 and re.search(r"以下|以内|最高|\bup to\b", pay, re.IGNORECASE):
        return None, most
    return least, most
