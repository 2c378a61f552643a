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
from partnerships.units import size_in_header, size_of, stored_size, without_unit

_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")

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


@dataclass
class Value(Number):
    """In the indicator's unit, though the cell or its header be in thousands or in 万."""

    least: float = -LARGEST_VALUE
    most: float = LARGEST_VALUE
    unit: str = ""
    # Where the unit does not tell the size of the values, the indicator's first header may.
    code: str = ""
    is_count: bool = False

    @property
    def hint(self) -> str:  # type: ignore[override]
        return gettext("A number")

    def reader(self, column: ColumnInFile) -> Reader:
        read_number = super().reader(column)
        stored_in = stored_size(self.code, self.unit) or 1
        usual = size_in_header(column.header) or stored_in
        has_no_thousandths = not column.options.decimal_mark and (
            self.is_count or size_of(self.unit) == 1
        )
        filled = [text for text in column.texts if text and not self.means_nothing(text)]
        may_be_fractions = self.unit == "%" and all(
            re.fullmatch(r"[01]([.,]\d+)?", t) for t in filled if "%" not in t
        )

        def read(text: str) -> float:
            size = size_of(text) or usual
            if has_no_thousandths and size == 1 and _THOUSANDS.fullmatch(without_unit(text)):
                number = float(without_unit(text).replace(",", ""))
            else:
                number = read_number(text)
            if may_be_fractions and 0 < number <= 1 and "%" not in narrow(text):
                raise CellError(gettext("This may be a share or a percentage. Write it with %."))
            return float(f"{number * size / stored_in:.15g}")

        return read

    def _without_unit(self, text: str) -> str:
        return without_unit(text)
