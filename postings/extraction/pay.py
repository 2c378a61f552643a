"""The pay that a posting offers."""

import re
from functools import lru_cache

from gradcast.importing.cell_types import CellError, narrow
from gradcast.importing.numbers import read_pay

_DIGITS = r"(?:\d\.\d+e\+\d\d?|\d{1,3}[ '’]\d{3}\b|\d{1,7})(?:[.,]\d{1,3}){0,2}"
_NUMBER = rf"{_DIGITS}(?: ?(?:[kw](?![a-z])|千|万))?"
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
_IS_MONEY = re.compile(r"[¥$€£₹元千万]|\d ?[kw]|usd|eur|gbp|rmb|\d[., '’]?\d{3}|e\+", re.IGNORECASE)
_NOT_PAY = re.compile(
    r" ?(%|m\b|b\b|million|billion|亿|人|名|employees|people|staff|\(k\))", re.IGNORECASE
)
_A_YEAR_OR_PLAN = re.compile(r"(19|20)\d\d|401 ?k", re.IGNORECASE)
# Before the amount or right after it. Further on, "25 days' holiday" and "周末双休" are perks.
_SHORT_PERIOD = r"hour|\bhr\b|\bp/?h\b|week|\bday\b|daily|[日天时周]薪|[/每]小?[日天时周]|一[天周]"
_YEARLY = r"annu(?:al|um)|yearly|\bp\.?a\b|\bp/a\b|年薪"
_FIGURES = re.compile(rf"{_SIGN}?{_NUMBER}(?:(?: ?[-–—~至到] ?| to ){_SIGN}?{_NUMBER})?元?", re.I)
_MULTIPLE = re.compile(r"千|万|\bk\b|thousand|'?000s?\b", re.IGNORECASE)
_PERIODS = [
    *(("年", "年"), ("天", "[日天]"), ("小时", "时薪|小时|/时"), ("周", "周")),
    *(("year", f"year|{_YEARLY}"), ("hour", "hour"), ("day", "day|daily"), ("week", "week")),
]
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
    if found is None:
        return None, None
    about = pay[: found.end()] + re.split(r"[,;+。]| plus | and | with ", pay[found.end() :])[0]
    if re.search(_SHORT_PERIOD, about, re.IGNORECASE):
        return None, None
    try:
        amounts, months = read_pay(found[0].replace(":", ""))
    except CellError:
        return None, None
    is_western = re.search("[$€£]|usd|eur|gbp", pay, re.IGNORECASE)
    is_large = max(amounts) >= (_YEARLY_FROM_WESTERN if is_western else _YEARLY_FROM)
    if months is None and (is_large or re.search(_YEARLY, about, re.IGNORECASE)):
        months = 12
    least, most = (round(end(amounts) / (months or 1), 2) for end in (min, max))
    if len(amounts) == 1 and re.search(r"以上|起|\+$|\bfrom\b|at least", pay, re.IGNORECASE):
        return least, None
    if len(amounts) == 1 and re.search(r"以下|以内|最高|\bup to\b", pay, re.IGNORECASE):
        return None, most
    return least, most


def with_units_of(header: str, pay: str) -> str:
    """A cell with the units that only its column names: 20-30 under 年薪(万) is 20-30万/年."""
    header, figures = narrow(header), _FIGURES.match(narrow(pay))
    if not figures:
        return pay
    amount, rest = figures[0], figures.string[figures.end() :]
    if amount[-1].isdigit() and (multiple := _MULTIPLE.search(header)):
        amount += multiple[0] if multiple[0] in "千万" else "k"
    if amount[0].isdigit() and (sign := re.search(r"[$€£]|\b(usd|eur|gbp)\b", header, re.I)):
        amount = sign[0].upper() + " " * bool(sign[1]) + amount
    periods = (name for name, words in _PERIODS if re.search(words, header, re.IGNORECASE))
    # The month goes without saying, unless so much would pass for a year's pay.
    month = re.search("月|month", header.lower())
    is_large = monthly_range(amount) != monthly_range(f"{amount}/month")
    period = next(periods, month[0] if month and is_large else "")
    if period and not re.match(_PERIOD, rest, re.IGNORECASE):
        amount += f"/{period}"
    return pay if amount == figures[0] else amount + rest
