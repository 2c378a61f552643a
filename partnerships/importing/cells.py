"""How the cells of a file of partnerships are read."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.importing.cell_types import CellError, Choice, ColumnInFile, Reader, narrow
from gradcast.importing.numbers import Number
from graduates.importers.cells import GraduationYear
from partnerships.editing import year_fault
from partnerships.models.schemes import LARGEST_VALUE

_MULTIPLES = {"万": 1e4, "千": 1e3, "k": 1e3, "thousand": 1e3, "million": 1e6, "亿": 1e8}
_MULTIPLE = re.compile(r"[万千亿]|(?<![a-z])(k|thousand|million)(?=s?\b)")
_IN_BRACKETS = re.compile(r"[(\[].*")
_UNIT = re.compile(r"^[¥$€£]|(元|%|人次?|[个项门分名次篇件]|yuan|rmb)$")

GRADE = Choice(
    {
        "A": ["A", "A级", "A等", "Grade A", "excellent", "优秀", "优"],
        "B": ["B", "B级", "B等", "Grade B", "good", "良好", "良"],
        "C": ["C", "C级", "C等", "Grade C", "fair", "pass", "poor", "合格", "一般", "中", "差"],
    }
)
KIND = Choice(
    {
        "internship": ["internship", "实习", "internships", "实习基地", "顶岗实习", "实习实训"],
        "course": ["course", "共建课程", "joint course", "课程"],
        "lab": ["lab", "共建实验室", "joint lab", "laboratory", "联合实验室", "实验室"],
        "research": ["research", "合作研究", "joint research", "科研", "科研合作"],
        "sponsored_class": ["sponsored class", "订单班", "订单培养", "冠名班"],
        "other": ["other", "其他"],
    }
)


class Year(GraduationYear):
    hint = _("The year, such as 2027. An academic year counts as the year in which it ends")

    def read(self, text: str) -> int:
        try:
            year = super().read(text)
        except CellError:
            year = 0
        if fault := year_fault(year):
            raise CellError(fault)
        return year


def _multiple(text: str) -> float:
    found = _MULTIPLE.search(narrow(text).lower())
    return _MULTIPLES[found[0]] if found else 1


@dataclass
class Value(Number):
    """In the indicator's unit, though the cell or its header be in thousands or in 万."""

    least: float = -LARGEST_VALUE
    most: float = LARGEST_VALUE
    # None for a new indicator, whose unit is whatever the header says.
    unit: str | None = None

    @property
    def hint(self) -> str:  # type: ignore[override]
        return gettext("A number")

    def reader(self, column: ColumnInFile) -> Reader:
        read_number = super().reader(column)
        in_header = _multiple("".join(_IN_BRACKETS.findall(narrow(column.header))))
        of_unit = in_header if self.unit is None else _multiple(self.unit)
        filled = [text for text in column.texts if text and not self.means_nothing(text)]
        may_be_fractions = self.unit == "%" and all(
            re.fullmatch(r"[01]([.,]\d+)?", t) for t in filled
        )

        def read(text: str) -> float:
            number = read_number(text)
            if may_be_fractions and 0 < number <= 1:
                raise CellError(gettext("This may be a share or a percentage. Write it with %."))
            multiple = _multiple(text) if _multiple(text) != 1 else in_header
            return float(f"{number * multiple / of_unit:.15g}")

        return read

    def _without_unit(self, text: str) -> str:
        return _MULTIPLE.sub("", _UNIT.sub("", narrow(text).lower())).strip()
