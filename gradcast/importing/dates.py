"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from django.utils.formats import date_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.importing.cell_types import CellError, CellType, ColumnInFile, Reader, narrow

_MONTH_NAMES = [
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
]
_TIME = re.compile(
    r"(?<![t ,])[t ,]+(at )?([上下]午 ?)?\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]\.?m\.?)? ?"
    r"(z|utc|gmt|[-+]\d\d:?\d\d)?$"
)
_FILLER = re.compile(
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b|[星周].+"
)
_SEPARATORS = re.compile(r"[-/.,\s年月日号]+")
_SPREADSHEET_DAY = re.compile(r"[2-6]\d{4}(\.\d+)?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_EARLIEST_YEAR, _YEARS_AHEAD = 1950, 10
_ANY_ORDER = ""
_REMEDY = _("Write a real date as year-month-day, such as 2026-11-03.")


def date_readings(text: str) -> dict[str, date]:
    """What the text can mean, by the order of day, month and year that it would take."""
    text = _FILLER.sub("", _TIME.sub("", narrow(text).lower())).strip()
    if _SPREADSHEET_DAY.fullmatch(text):
        return {_ANY_ORDER: _SPREADSHEET_EPOCH + timedelta(days=int(float(text)))}
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)?(\d{6}|\.0)?", text):
        return _valid({_ANY_ORDER: (compact[1], compact[2], compact[3] or "1")})

    parts = _SEPARATORS.split(re.sub(r"([a-z]+)", r" \1 ", text))
    numbers = [part for part in parts if part.isdecimal()]
    words = [part for part in parts if part and not part.isdecimal()]
    if words:
        return _with_month_name(words, numbers)
    if len(numbers) == 3 and (len(numbers[0]) == 4 or "年" in text):
        return _valid({_ANY_ORDER: (numbers[0], numbers[1], numbers[2])})
    if len(numbers) == 3:
        a, b, c = numbers
        return _valid({"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)})
    if 1 <= len(numbers) <= 2 and max(map(len, numbers)) == 4:
        year, month = [*sorted(numbers, key=len, reverse=True), "1"][:2]
        return _valid({_ANY_ORDER: (year, month, "1")})
    return {}


def _with_month_name(words: list[str], numbers: list[str]) -> dict[str, date]:
    months = [i for i, name in enumerate(_MONTH_NAMES, 1) if name.startswith(words[0])]
    if len(words) > 1 or len(words[0]) < 3 or not months:
        return {}
    if len(numbers) == 1 and len(numbers[0]) == 4:
        return _valid({_ANY_ORDER: (numbers[0], str(months[0]), "1")})
    if len(numbers) == 2:
        year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
        return _valid({_ANY_ORDER: (year, str(months[0]), day)})
    return {}


def _valid(candidates: dict[str, tuple[str, str, str]]) -> dict[str, date]:
    found = {}
    this_year = date.today().year
    for order, (year, month, day) in candidates.items():
        if len(year) not in {2, 4} or len(month) > 2 or len(day) > 2:
            continue
        full_year, latest = int(year), this_year + _YEARS_AHEAD
        if len(year) == 2:
            full_year, latest = 2000 + int(year), this_year + 1
        try:
            if _EARLIEST_YEAR <= full_year <= latest:
                found[order] = date(full_year, int(month), int(day))
        except ValueError:
            continue
    return found


def _orders_that_fit(every_reading: Iterable[dict[str, date]]) -> set[str]:
    orders = {"dmy", "mdy", "ymd"}
    for found in every_reading:
        if found and _ANY_ORDER not in found:
            orders &= found.keys()
    return orders


class Date(CellType):
    hint = _("A date, best as 2026-11-03. A month or year alone counts as its first day")
    is_text = False

    def reader(self, column: ColumnInFile) -> Reader:
        every_reading = {text: date_readings(text) for text in column.texts}
        chosen = column.options.date_order
        orders = {chosen} if chosen else _orders_that_fit(every_reading.values())
        keeps_zeros = any(re.fullmatch(r"\d{4}\.10", text) for text in column.texts)

        def read(text: str) -> date:
            found = every_reading[text]
            if re.fullmatch(r"\d{4}\.1", text) and not keeps_zeros:
                raise CellError(
                    gettext(
                        "This may be January, or October with its zero dropped by the spreadsheet. "
                        "Write %(year)s-01 or %(year)s-10."
                    )
                    % {"year": text[:4]}
                )
            if _ANY_ORDER in found:
                return found[_ANY_ORDER]
            if found and not orders:
                raise CellError(
                    gettext("The column mixes orders of day and month. %(remedy)s")
                    % {"remedy": _REMEDY}
                )
            dates = sorted({found[order] for order in orders if order in found})
            if not dates:
                raise CellError(str(_REMEDY))
            if len(dates) > 1:
                meanings = gettext(" or ").join(
                    date_format(each, gettext("j F Y")) for each in dates
                )
                column.questions.setdefault(
                    "date_order",
                    gettext(
                        "In “%(header)s”, %(text)s may be %(meanings)s. Say in which order the "
                        "file writes day and month (--date-order %(orders)s)."
                    )
                    % {
                        "header": column.header,
                        "text": text,
                        "meanings": meanings,
                        "orders": " or ".join(sorted(orders)),
                    },
                )
            return dates[0]

        return read
