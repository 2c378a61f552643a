"""Grade sheets with a row for each student and a column for each course."""

import re

import pandas as pd
from django.utils.translation import gettext

from courses.cells import Score, sitting_named
from gradcast.frames import objects
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import ColumnInFile, narrow
from gradcast.spelling import letters

# Columns that hold numbers or letters, yet are no course.
_NO_COURSE = re.compile(
    r"(weighted|class|major|overall|cumulative|term|semester|total|average|mean|avg|sum|c?gpa|"
    r"rank(ing)?|position|credits?|hours|earned|failed|courses|number|count|of|scores?|marks?|"
    r"points?|grade|result|year|age|gender|sex|group|section|cohort|level|attendance|status|"
    r"(term|semester|year)\d|"
    r"grand|percent(age|ile)?|obtained|passed|absences?|seat|room|no|max(imum)?|min(imum)?)+"
    r"|.*(总分|总成绩|总评|平均|均分|绩点|排名|名次|门数|(合计|总计|加权)(?![算数量]))[^()]{0,3}"
    r"|[^\d]*学分|班级?|班号|行政班|年级|届别?|性别|年龄|学制|专业|学院|院系|综测|综合测评"
    r"|座位?号|考场号?|编号|宿舍号?|[班级校]排|班次|(缺勤|旷课|挂科|不及格)(次|科目|课程)?数?"
)
_BRACKETED = re.compile(r"\s?[(\[]([^)\]]{0,200})[)\]]\s*")
_CREDITS = re.compile(r"(\d{1,2}(?:\.\d+)?) ?(?:学分|credits?|cr|ects)", re.IGNORECASE)
# Under a header two rows tall, each course may have several columns.
_RESULT = re.compile(
    r"(?<![ _-])[ _-]+(总评(成绩)?|总?成绩|分数|score|marks?|grade|total)$", re.IGNORECASE
)
_DETAIL = re.compile(
    r".+ (学分|绩点|排名|名次|(平时|期中|期末)(成绩)?|credits?|gpa|rank|points|midterm|coursework)",
    re.IGNORECASE,
)
# Beside a column for each course, these tell of the student and of no one grade.
_ABOUT_ONE_GRADE = [
    "credits",
    "remark",
    "teacher",
    "course_type",
    "course_group",
    "resit_score",
    "retake_score",
]
_TRAILING_SITTING = re.compile(
    r"(?<![ _-])[ _-]*(补考|重修|\bre-?sit|\bre-?take)(成绩)?$", re.IGNORECASE
)


def is_course_column(header: str, texts: list[str]) -> bool:
    name = letters(_BRACKETED.sub("", narrow(_RESULT.sub("", header))))
    if _DETAIL.fullmatch(header) or _NO_COURSE.fullmatch(name):
        return False
    values, faults = Score().read_column(ColumnInFile(header, texts))
    scores = sum(value is not None for value in values)
    # Numbers out of range and failed formulas are reported, so that their course is not dropped.
    numbers = sum(
        bool(re.fullmatch(r"-?\d{1,3}([.,]\d+)?|#\S+[!?]", texts[each])) for each in faults
    )
    return scores + numbers >= max(1, len(faults) - numbers)


def lengthen(batch: Batch) -> pd.DataFrame:
    """A row for each filled cell, as the long form would have it."""
    for field in filter(batch.has, _ABOUT_ONE_GRADE):
        batch.rows[field] = objects([None] * len(batch.rows), batch.rows.index)
        batch.notes.append(
            gettext("“%(header)s” is of no one course, and is left out.")
            % {"header": batch.mapping.fields[field]}
        )
    parts = []
    for header in batch.mapping.open_headers:
        name, credits, sitting = _read_header(header)
        part = batch.rows.assign(score=batch.read(header, Score()))
        part = part[part["score"].notna()]
        for field, value in {"course_name": name, "credits": credits, "attempt": sitting}.items():
            if value is not None:
                part[field] = objects([value] * len(part), part.index)
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def _read_header(header: str) -> tuple[str, float | None, str | None]:
    """The course, and any credits or attempt: "Physics (4 credits)", "高等数学（补考）"."""
    # A course that heads two columns is one course, so that they have to agree.
    name = _RESULT.sub("", re.sub(r" \(column [A-Z]+\)$", "", header))
    credits, sitting = None, None
    for found in re.finditer(r"\s?[(\[（]([^)\]）]{0,200})[)\]）]", header):
        if stated := _CREDITS.fullmatch(narrow(found[1])):
            name, credits = name.replace(found[0], ""), float(stated[1])
        elif _TRAILING_SITTING.fullmatch(found[1]):
            name, sitting = name.replace(found[0], ""), sitting_named(found[1])
    if (trailing := _TRAILING_SITTING.search(name)) and trailing.start():
        name, sitting = name[: trailing.start()], sitting_named(trailing[1])
    return name.strip()[:200] or header, credits, sitting
