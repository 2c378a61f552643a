"""Numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.importing.cell_types import CellError, CellType, ColumnInFile, Reader, narrow

_PLAIN = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?")
_GROUPED = {
    "point": re.compile(r"[-+]?[1-9]\d{0,2}([, '’]\d{2,3})*[, '’]\d{3}(\.\d+)?"),
    "comma": re.compile(r"[-+]?[1-9]\d{0,2}([. '’]\d{3})+(,\d+)?"),
}


def readings(text: str) -> dict[str, float]:
    """What the text means with a decimal point, and with a decimal comma, where it can."""
    text = narrow(text).replace("−", "-").strip()
    found = {}
    for mark, decimal, other in (("point", ".", ","), ("comma", ",", ".")):
        plain = re.sub(f"[{other} '’]", "", text) if _GROUPED[mark].fullmatch(text) else text
        if other not in plain and _PLAIN.fullmatch(plain := plain.replace(decimal, ".")):
            found[mark] = float(plain)
    return {mark: number for mark, number in found.items() if math.isfinite(number)}


def _marks_in(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    return {next(iter(found)) for found in map(readings, texts) if len(found) == 1}


@dataclass
class Number(CellType):
    least: float = -math.inf
    most: float = math.inf
    units: tuple[str, ...] = ()
    is_text = False

    @property
    def hint(self) -> str:  # type: ignore[override]
        if math.isfinite(self.most):
            return gettext("A number from %(least)s to %(most)s") % {
                "least": f"{self.least:g}",
                "most": f"{self.most:,.0f}",
            }
        return gettext("A number")

    def reader(self, column: ColumnInFile) -> Reader:
        marks = _marks_in(self._without_unit(text) for text in column.texts if "," in text)
        marks |= _marks_in(self._without_unit(text) for text in column.texts if "." in text)
        mark = column.options.decimal_mark or (marks.pop() if len(marks) == 1 else "")

        def read(text: str) -> float:
            found = readings(self._without_unit(text))
            possible = {m: n for m, n in found.items() if self.least <= n <= self.most}
            if not possible:
                raise CellError(gettext("Write %(hint)s.") % {"hint": self.hint.lower()})
            if len(set(possible.values())) == 1:
                return next(iter(possible.values()))
            if not mark and "," in text:
                column.questions.setdefault(
                    "decimal_mark",
                    gettext(
                        "In “%(header)s”, %(text)s may be %(point)s or %(comma)s. Say which "
                        "decimal mark the file uses (--decimal-mark point or comma)."
                    )
                    % {
                        "header": column.header,
                        "text": text,
                        "point": f"{possible['point']:g}",
                        "comma": f"{possible['comma']:g}",
                    },
                )
            elif not mark:
                column.note(
                    gettext(
                        "a point is read as the decimal mark. If it is not, say so "
                        "(--decimal-mark)."
                    )
                )
            return possible[mark or "point"]

        return read

    def _without_unit(self, text: str) -> str:
        for unit in self.units:
            text = text.lower().removesuffix(unit)
        return text


_CURRENCY = re.compile(
    r"[¥$€£₹]|rmb|cny|usd|eur|gbp|yuan|人民币|元|块|税前|约|左右|about|approx\.?"
)
_PER_YEAR = re.compile(
    r"年薪|[/每]年|(/|\bper|\ba) ?(year|yr|annum)|annual(ly)?|yearly|p\.a\.|\blpa\b"
)
_PER_MONTH = re.compile(r"月薪|[/每]月|(/|\bper|\ba) ?(month|mth|mo)\b|monthly|[·x*]\d\d薪")
_SHORTER_PERIOD = re.compile(r"hour|week|daily|\bday\b|[/每](小?时|周|天|日)")
_AMOUNT = re.compile(r"([\d.,' ’]+?) ?(k|千|w|万)?")
_EXPONENT = re.compile(r"\d(\.\d+)?e\+?\d\d?")
_MULTIPLES = {"k": 1e3, "千": 1e3, "w": 1e4, "万": 1e4, "lakh": 1e5, "lpa": 1e5}
_NOT_STATED = {"面议", "保密", "待定", "negotiable", "confidential", "undisclosed", "tbd"}
_HIGHEST_SALARY = 1e9


class MonthlySalary(CellType):
    hint = _("An amount a month: 8000, 8k, 1.2万, 6k-8k (its middle is taken), or 120000/year")
    is_text = False

    def reader(self, column: ColumnInFile) -> Reader:
        header = narrow(column.header).lower()
        unit = re.search(r"千|万|\bk\b|thousand|lakh|\blpa\b", header)
        multiple = _MULTIPLES.get(unit[0], 1e3) if unit else 1
        yearly = bool(_PER_YEAR.search(header))

        def read(text: str) -> float | None:
            if narrow(text).lower() in _NOT_STATED:
                return None
            if _SHORTER_PERIOD.search(header):
                raise CellError(
                    gettext("The column is not pay by month or year. Convert it, or leave it out.")
                )
            amounts, months = read_pay(text, multiple)
            months = months or (12 if yearly else 1)
            if len(amounts) == 2:
                column.note(gettext("a range counts as its middle."))
            if months == 12:
                column.note(gettext("a yearly amount is divided by 12."))
            return round(sum(amounts) / len(amounts) / months, 2)

        return read


def read_pay(text: str, multiple: float = 1) -> tuple[list[float], int | None]:
    """An amount or the two ends of a range, and the months that it is for, if the text says."""
    text = narrow(text).lower()
    if _EXPONENT.fullmatch(text):
        text = f"{float(text):.2f}"
    months = 12 if _PER_YEAR.search(text) else 1 if _PER_MONTH.search(text) else None
    bare = _CURRENCY.sub("", _PER_MONTH.sub("", _PER_YEAR.sub("", text)))
    ends = [_AMOUNT.fullmatch(end.strip()) for end in re.split(r"[-–—~至到]| to ", bare)]
    if len(ends) > 2 or not all(ends):
        raise CellError(gettext("Write an amount a month, such as 8000, 8k or 6000-8000."))
    return _amounts([(end[1], end[2]) for end in ends if end], multiple), months


def _amounts(ends: list[tuple[str, str | None]], column_multiple: float) -> list[float]:
    amounts: list[float] = []
    for digits, suffix in reversed(ends):
        multiple = _MULTIPLES[suffix] if suffix else column_multiple
        found = readings(digits).values()
        if not found:
            raise CellError(gettext("Write an amount a month, such as 8000, 8k or 6000-8000."))
        # Nobody is paid to three decimals: 8.000 is eight thousand, unless a unit follows.
        number = max(found) if multiple == 1 else min(found)
        shared = _MULTIPLES.get(ends[-1][1] or "", multiple)
        if amounts and not suffix and number * shared <= amounts[0]:
            multiple = shared  # 6-8k
        amounts.append(number * multiple)
    if max(amounts) > _HIGHEST_SALARY:
        raise CellError(gettext("This is too large to be a salary. Correct it, or empty the cell."))
    return amounts
