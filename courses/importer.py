"""The `grades` kind."""

from collections import defaultdict
from operator import attrgetter

import pandas as pd
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from courses import wide_form
from courses.cells import Attempt, GradeWords, KindOfCourse, Remark, Score
from courses.group_scores import planned_groups
from courses.models import (
    FIRST_ATTEMPT,
    MOST_CREDITS,
    Course,
    CourseGroup,
    Grade,
    PlannedCourse,
    written_score,
)
from courses.plans import NO_YEAR, whose_plans
from gradcast.frames import each_distinct, objects, read_frame
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import Code, Name, PersonName
from gradcast.importing.declaration import Column
from gradcast.importing.numbers import Number
from gradcast.importing.options import OPEN_COLUMN
from gradcast.importing.writer import Writer
from gradcast.spelling import Spellings, fold
from graduates.importers.students import (
    NAME_TO_CHECK,
    STUDENT_ID,
    StudentRecordsImporter,
    find_students,
)

_COURSE = {"course_code", "course_name"}
# With the note for a course whose rows disagree.
_COURSE_FACTS = {
    "course_name": (
        gettext_noop("The rows give more than one name for %(codes)s. The last one counts.")
    ),
    "course_type": (
        gettext_noop("The rows give more than one type for %(codes)s. The last one counts.")
    ),
    "course_group": (
        gettext_noop("The rows give more than one group for %(codes)s. The last one counts.")
    ),
}


class GradesImporter(StudentRecordsImporter):
    kind = gettext_noop("grades")
    label = _("Grades")
    description = _("A row for each attempt at a course, or a column for each course.")
    model = Grade
    key = ["student", "course_code", "term", "attempt"]
    key_description = _("student, course, term and attempt")
    open_column_label = _("Course scores")
    columns = [
        STUDENT_ID,
        NAME_TO_CHECK,
        Column(
            "course_code",
            Code(200),
            "课程编号, 课程代码, 课程号, 课程编码, KCDM, KCH, KCBH, c_no, course ID, "
            "course number, course no, module code, subject code, code",
        ),
        Column(
            "term",
            Name(60, model=Grade, field_name="term"),
            "学年学期, 开课学期, XNXQ, c_year, opening academic year, 学期, XQ, semester, session",
        ),
        Column("year", Name(20), "学年, 开课学年, XN, academic year, school year", exported=False),
        Column(
            "attempt",
            Attempt(),
            "取得方式, 考试性质, 考试类型, 成绩性质, KSXZ, attempt number, attempt no, sitting, "
            "补考重修, 修读类型, 修读方式",
        ),
        Column(
            "course_name",
            Name(model=Course),
            "课程名称, 课程名, 课程, 科目, KCMC, KCM, c_name, course title, course, subject, "
            "module",
        ),
        Column(
            "course_type",
            KindOfCourse(),
            "课程类型, 课程类别, 课程性质, KCLB, KCXZ, c_type, course category, type",
        ),
        Column("course_group", Name(model=CourseGroup), "课程群, 课程组, 课程模块, 课群"),
        Column(
            "teacher",
            PersonName(),
            "授课教师, 任课教师, 任课老师, 教师, RKJS, c_teacher, lecturer, instructor",
        ),
        Column("credits", Number(0, MOST_CREDITS), "学分, XF, credit, credit hours, ECTS, units"),
        Column(
            "score",
            Score(),
            "总成绩, 总评成绩, 最终成绩, 成绩, 总评, ZCJ, CJ, c_score, course score, final score, "
            "final grade, final mark, mark, marks, grade, result, 分数, 考试成绩",
        ),
        Column(
            "resit_score",
            Score(),
            "补考成绩, 成绩补考, BKCJ, score resit, resit mark, resit grade",
            exported=False,
        ),
        Column(
            "retake_score",
            Score(),
            "重修成绩, 成绩重修, CXCJ, score retake, retake mark, retake grade",
            exported=False,
        ),
        Column(
            "remark",
            Remark(),
            "成绩标志, 成绩标识, 成绩备注, 特殊原因, 考试状态, flag, 备注, remarks, note, notes",
            exported=False,
        ),
    ]

    def lacks(self, fields: set[str]) -> list[str]:
        has_course = bool(fields & {*_COURSE, OPEN_COLUMN})
        return super().lacks(fields) + ["course_code or course_name"] * (not has_course)

    def wants_open_column(
        self, header: str, texts: list[str], fields: set[str], accept_new: bool
    ) -> bool:
        return not fields & {*_COURSE, "score"} and wide_form.is_course_column(header, texts)

    def resolve(self, batch: Batch) -> None:
        find_students(batch)
        if batch.mapping.open_headers:
            batch.rows = wide_form.lengthen(batch)
        _find_courses(batch)
        _spread_results(batch)
        rows = batch.rows
        if batch.has("year"):
            # Registrars often give the academic year and the term within it apart.
            pairs = zip(rows["year"], rows["term"], strict=True)
            rows["term"] = objects(("-".join(filter(None, p))[:60] for p in pairs), rows.index)
        rows["term"] = rows["term"].fillna("")
        rows["attempt"] = rows["attempt"].fillna(FIRST_ATTEMPT)

    def write(self, batch: Batch, writer: Writer) -> None:
        rows = batch.rows
        facts = rows[["course_code", *_COURSE_FACTS, "credits"]].drop_duplicates(keep="last")
        _note_disagreements(batch, facts)
        groups = writer.named(CourseGroup, facts["course_group"])
        group_of = dict(zip(facts["course_group"], groups, strict=True))
        row_groups = each_distinct(rows["course_group"], group_of.get)
        is_repeat = _repeats_the_plans(rows.assign(group=row_groups))
        # Where majors differ, each keeps its own in its plan.
        is_disputed = groups.groupby(facts["course_code"]).transform("nunique") > 1
        courses = pd.DataFrame(
            {
                "code": facts["course_code"],
                "name": facts["course_name"],
                "type": facts["course_type"],
                "group_id": groups.mask(is_disputed | is_repeat, None),
                "credits": facts["credits"],
            }
        )
        ids = writer.share(Course, courses, "code", only_fill=["credits"])
        id_of = dict(zip(facts["course_code"], ids, strict=True))
        grades = rows[["term", "attempt", "score", "credits", "teacher"]].assign(
            student_id=rows["student"],
            course_id=each_distinct(rows["course_code"], id_of.get),
            word_id=rows["word"],
        )
        key = ["student_id", "course_id", "term", "attempt"]
        writer.upsert(Grade, grades, key, together=["score", "word_id"])
        if len(writer.new_rows) or not is_repeat:
            _write_plans(grades.assign(group_id=row_groups), writer)

    def export_part(self, students: list[int]) -> pd.DataFrame:
        grades = Grade.objects.filter(student__among=students)
        rows = read_frame(
            grades.order_by("student__number", "term", "course__code", "attempt"),
            *("term", "attempt", "teacher", "credits", "score"),
            student_id="student__number",
            course_code="course__code",
            course_name="course__name",
            course_type="course__type",
            student="student",
            course="course",
            word="word__word",
        )
        names = dict(CourseGroup.objects.values_list("pk", "name"))
        groups = pd.Series(planned_groups(whose_plans(students), rows), rows.index)
        return rows.assign(
            score=objects(map(written_score, rows["score"], rows["word"])),
            course_group=each_distinct(groups, names.get),
        )


def _repeats_the_plans(rows: pd.DataFrame) -> bool:
    """Whether each group that the file gives is already its student's, as in an export."""
    rows = rows[["student", "course_code", "group"]].dropna()
    keys = dict(Course.objects.values_list("code", "pk"))
    if not keys.keys() >= set(rows["course_code"].unique()):
        return False
    rows["course"] = rows["course_code"].map(keys)
    students = whose_plans(rows["student"].unique().tolist())
    return rows.empty or bool((planned_groups(students, rows) == rows["group"]).all())


def _write_plans(grades: pd.DataFrame, writer: Writer) -> None:
    """The group that the file gives a course holds for its students' major and cohort."""
    grades = grades[["student_id", "course_id", "group_id"]].dropna()
    whose = whose_plans(grades["student_id"].unique().tolist()).reindex(grades["student_id"])
    planned = grades.drop(columns="student_id").assign(
        major_id=whose["major"].to_numpy(), cohort=whose["cohort"].fillna(NO_YEAR).to_numpy()
    )
    key = ["major_id", "cohort", "course_id"]
    planned = planned.dropna().drop_duplicates(key, keep="last").astype(object)
    writer.beside(PlannedCourse, planned, key)


def _find_courses(batch: Batch) -> None:
    """Give each row its course's code. A course known only by name has the name as its code."""
    rows = batch.rows
    stored = list(Course.objects.values_list("code", "name"))
    codes = Spellings(code for code, _ in stored)
    rows["course_code"] = each_distinct(rows["course_code"], codes.settle)
    padded = {code.lstrip("0"): code for code, _ in stored if code.startswith("0")}
    known = {code for code, _ in stored}
    in_file = set(rows["course_code"].unique())
    shortened = {c for c in in_file - known if c in padded and padded[c] not in in_file}
    batch.reject(
        rows["course_code"].isin(shortened),
        "course_code",
        lambda code: (
            gettext(
                "There is a course %(code)s: the spreadsheet seems to have dropped the "
                "leading zeros. Format the column as Text and enter the codes again."
            )
            % {"code": padded[code]}
        ),
    )

    uncoded = rows["course_code"].isna()
    if not uncoded.any():
        return
    by_name = defaultdict(set)
    coded = rows[~uncoded][["course_code", "course_name"]].drop_duplicates()
    for code, name in [*stored, *coded.itertuples(index=False)]:
        by_name[fold(name or code)].add(code)
    names = rows["course_name"].where(uncoded, None)
    namesakes = each_distinct(
        names, lambda name: gettext(" and ").join(sorted(by_name[fold(name)])[:5])
    )
    is_shared = each_distinct(names, lambda name: len(by_name[fold(name)]) > 1).eq(True)
    batch.reject(
        is_shared,
        "course_name",
        each_distinct(
            namesakes.where(is_shared, None),
            lambda codes: (
                gettext("The courses %(codes)s share this name. Give the course code.")
                % {"codes": codes}
            ),
        ),
    )
    found = each_distinct(names, lambda name: min(by_name[fold(name)], default=codes.settle(name)))
    rows["course_code"] = rows["course_code"].where(~uncoded, found)
    # A wide sheet may head its columns with codes, which must not replace the courses' names.
    rows["course_name"] = rows["course_name"].where(~found.isin(known), None)
    batch.require("course_code", gettext("Give the course's code or name."))


def _spread_results(batch: Batch) -> None:
    """Turn each score cell, and the remark beside it, into score, word and attempt."""
    rows = batch.rows
    later = [
        ("resit", each_distinct(rows["score"], attrgetter("resit")).dropna()),
        *((attempt, rows.pop(f"{attempt}_score").dropna()) for attempt in ("resit", "retake")),
    ]
    again = [
        rows.loc[scores.index].assign(score=scores, attempt=attempt, remark=None)
        for attempt, scores in later
        if len(scores)
    ]
    if again:
        rows = pd.concat([rows, *again], ignore_index=True)
    results, remarks = rows["score"], rows.pop("remark").dropna()
    if len(remarks):
        settled = map(GradeWords().with_remark, results[remarks.index], remarks)
        results.loc[remarks.index] = objects(settled, remarks.index)
    named = each_distinct(results, attrgetter("attempt"))
    batch.rows = rows.assign(
        score=each_distinct(results, attrgetter("score")),
        word=each_distinct(results, attrgetter("word")),
        attempt=named.where(named.notna(), rows["attempt"]),
    )


def _note_disagreements(batch: Batch, facts: pd.DataFrame) -> None:
    for field, note in _COURSE_FACTS.items():
        counts = facts.groupby("course_code")[field].nunique()
        if codes := counts.index[counts > 1].tolist():
            named = ", ".join(codes[:8])
            if len(codes) > 8:
                named = gettext("%(codes)s and others") % {"codes": named}
            batch.notes.append(gettext(note) % {"codes": named})
