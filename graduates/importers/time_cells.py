"""Dates of study and lengths of programmes, as registrars write them."""

import re
from dataclasses import replace
from datetime import date

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.importing.cell_types import CellError, ColumnInFile, Reader, narrow
from gradcast.importing.dates import Date
from gradcast.importing.numbers import Number

_DIGITS = str.maketrans("一二三四五六七八九两", "1234567892")
_UNIT = re.compile(
    r"[ -]?(?:years?|yrs?|y|年制.*|年|tahun|(semesters?|terms?|个?学期)|(months?|个月))$"
)
_YEAR = re.compile(r"(\d{4})(?:\.0)? ?[年级届]? ?(?:(春|spring)|(秋|autumn|fall))?季?")


class AcademicDate(Date):
    """A bare year is in the usual month: as January it would make a June graduate late."""

    hint = _("A date, best as 2026-11-03. A year alone is September to enrol, and June to graduate")

    def __init__(self, usual_month: str) -> None:
        self._usual_month = usual_month

    def reader(self, column: ColumnInFile) -> Reader:
        read = super().reader(replace(column, texts=[*map(self._in_full, column.texts)]))
        return lambda text: read(self._in_full(text))

    def _in_full(self, text: str) -> str:
        if not (year := _YEAR.fullmatch(narrow(text).lower())):
            return text
        return f"{year[1]}-{'03' if year[2] else '09' if year[3] else self._usual_month}"


class BirthDate(Date):
    """It only gives an age, which is not worth refusing a roster for."""

    def reader(self, column: ColumnInFile) -> Reader:
        read_date = super().reader(column)

        def read(text: str) -> date | None:
            try:
                day: date = read_date(text)
            except CellError:
                column.note(gettext("what is not a whole date is left blank."))
                return None
            return day

        return read


class ProgrammeLength(Number):
    hint = _("In years, such as 4 or 2.5. Or with its unit: 8 semesters, 36 months")  # type: ignore[assignment]

    def reader(self, column: ColumnInFile) -> Reader:
        read_number = super().reader(column)

        def read(text: str) -> float:
            text = narrow(text).lower().translate(_DIGITS).replace("年半", ".5")
            unit = _UNIT.search(text)
            in_a_year = 2 if unit and unit[1] else 12 if unit and unit[2] else 1
            parts = re.split(r"(?<=\d)\+", _UNIT.sub("", text))
            years: float = sum(map(read_number, parts)) / in_a_year
            if not 0.5 <= years <= 10:
                raise CellError(gettext("Write the programme's length in years, from 0.5 to 10."))
            return years

        return read
