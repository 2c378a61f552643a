"""The roster's columns about a student's time at university."""

import re

import pandas as pd
from django.utils import timezone
from django.utils.translation import gettext

from gradcast.frames import each_distinct, objects
from gradcast.importing.batch import SOURCE, Batch
from gradcast.importing.cell_types import Choice
from gradcast.importing.dates import date_readings
from gradcast.importing.declaration import Column
from gradcast.importing.numbers import Number
from gradcast.spelling import letters
from graduates.importers.time_cells import AcademicDate, BirthDate, ProgrammeLength
from graduates.models import Standing, Student, Timeliness
from graduates.models.students import MOST_TERMS

_ORDINALS = [*"一二三四五六七八九", "十", "十一", "十二"]
_GRADUATION_DATE = "毕业日期, 毕业时间, BYSJ, graduation date"

_TIMELINESS = Choice(
    {
        Timeliness.ON_TIME.value: [
            "on_time",
            "yes",
            "是",
            "按期毕业",
            "按时毕业",
            "正常毕业",
            "tepat",
            "tepat waktu",
        ],
        Timeliness.LATE.value: [
            "late",
            "delayed",
            "延期毕业",
            "延毕",
            "未按期毕业",
            "terlambat",
            "no",
            "否",
            "结业",
            "肄业",
        ],
        Standing.GRADUATED.value: ["graduated", "毕业", "已毕业"],
        None: ["enrolled", "studying", "not yet", "在读"],
    }
)
FIELDS = [
    Column(
        "enrolled_on",
        AcademicDate("09"),
        "入学日期, 入学时间, 入学年月, RXSJ, RXRQ, RXNY, enrolment date, enrollment date, "
        "date of enrolment, admission date, entry date",
        exported=False,
    ),
    Column(
        "born_on",
        BirthDate(),
        "出生日期, 出生年月, 生日, CSRQ, birth date, date of birth, DOB, birthday, tanggal lahir",
        exported=False,
    ),
    Column(
        "programme_years",
        ProgrammeLength(),
        "学制, XZ, programme length, program length, program years, length of programme",
        exported=False,
    ),
    Column(
        "graduated_on",
        AcademicDate("06"),
        "实际毕业日期, 实际毕业时间, date graduated, date of graduation, degree date, "
        f"{_GRADUATION_DATE}",
        exported=False,
    ),
    Column(
        "graduation_status",
        _TIMELINESS,
        "是否按期毕业, 毕业状态, 毕业情况, status kelulusan, on time graduation",
        exported=False,
    ),
]
TERM_AVERAGES = [
    Column(
        f"term_{n}_average",
        Number(0, 100),
        f"第{n}学期平均分, 第{word}学期平均分, 第{n}学期绩点, 第{word}学期绩点, "
        f"第{n}学期GPA, IPS {n}, "
        f"GPA {n}, term {n} GPA, semester {n} GPA, sem {n} GPA, semester {n} average, SGPA {n}",
        exported=False,
    )
    for n, word in enumerate(_ORDINALS[:MOST_TERMS], 1)
]


def resolve(batch: Batch) -> None:
    """Gather the term averages in one column, and check that the dates are in order."""
    rows = batch.rows
    given = {str(n): rows.pop(column.name) for n, column in enumerate(TERM_AVERAGES, 1)}
    given = {n: values for n, values in given.items() if values.notna().any()}
    cells = zip(*given.values(), strict=True) if given else [()] * len(rows)
    rows["term_averages"] = objects(
        ({n: v for n, v in zip(given, row, strict=True) if v is not None} or None for row in cells),
        rows.index,
    )
    # "Graduated" does not say whether on time.
    has_degree = rows["graduation_status"] == Standing.GRADUATED
    rows.loc[has_degree & rows["standing"].isna(), "standing"] = Standing.GRADUATED.value
    rows.loc[has_degree, "graduation_status"] = None

    header = batch.mapping.fields.get("graduated_on") or batch.mapping.fields.get("cohort", "")
    if letters(header) in map(letters, _GRADUATION_DATE.split(",")):
        if not batch.has("graduated_on"):
            rows["graduated_on"] = _dates_behind_cohort(batch, header)
        # Such a header also holds the day that is only expected.
        today = timezone.localdate()
        is_to_come = each_distinct(rows["graduated_on"], lambda day: day > today).eq(True)
        has_none = rows["standing"].notna() & (rows["standing"] != Standing.GRADUATED)
        rows.loc[is_to_come | has_none, "graduated_on"] = None
    for earlier, later in (("born_on", "enrolled_on"), ("enrolled_on", "graduated_on")):
        both = rows[[earlier, later]].dropna()
        backwards = rows.index.isin(both.index[both[earlier] >= both[later]])
        why = gettext("Birth, enrolment and graduation must be in that order.")
        batch.reject(pd.Series(backwards, rows.index), later, why)


def _dates_behind_cohort(batch: Batch, header: str) -> pd.Series:
    """A lone column of graduation dates gives the cohort, and the date too where that is sure."""

    def sure(text: str) -> object:
        dates = set(date_readings(text).values()) if len(re.findall(r"\d", text)) > 4 else set()
        return dates.pop() if len(dates) == 1 else None

    return each_distinct(
        objects(batch.table.cells(header)[batch.rows[SOURCE]], batch.rows.index), sure
    )


def headers_in_use() -> list[str]:
    """An export has these columns only where some student has a value."""
    empty = {"graduation_status": ""}
    fields = [
        c.name for c in FIELDS if Student.objects.exclude(**{c.name: empty.get(c.name)}).exists()
    ]
    with_terms = Student.objects.exclude(term_averages={}).values_list("term_averages", flat=True)
    last = max((int(n) for averages in with_terms.iterator() for n in averages), default=0)
    return fields + [column.name for column in TERM_AVERAGES[:last]]


def term_columns(averages: pd.Series) -> dict[str, pd.Series]:
    return {
        column.name: objects((each.get(str(n)) for each in averages), averages.index)
        for n, column in enumerate(TERM_AVERAGES, 1)
    }
