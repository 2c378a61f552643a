"""What every importer of students' records shares: finding the student, and announcing them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import pandas as pd
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.accounts.models import Account
from gradcast.change_clock import note_reach_changed
from gradcast.errors import RefusalError
from gradcast.frames import each_distinct
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import PersonName
from gradcast.importing.declaration import Column, Importer
from gradcast.importing.history import Step
from gradcast.phrases import Phrase
from gradcast.spelling import fold
from graduates.changes import announce_students, students_of
from graduates.importers.cells import StudentNumber
from graduates.models import Erasure, FormerNumber, Student
from graduates.models.students import StudentQuerySet

ID_ALIASES = (
    "学号, 学生学号, XH, Stu_id, student number, student no, student code, matriculation number, "
    "matric no, roll number, roll no, registration number, SID, NIM, 学生编号, ID, student"
)
NAME_ALIASES = "姓名, 学生姓名, XM, Stu_name, student name, full name, nama, 名字, 学生, student"
STUDENT_ID = Column("student_id", StudentNumber(), ID_ALIASES, required=True)
# Beside an ID, a name only serves to check it.
NAME_TO_CHECK = Column("name", PersonName(), NAME_ALIASES, exported=False)

OUT_OF_REACH = _("This student is not on the roster of your colleges.")
_STUDENTS_IN_A_PART = 5_000


class Roster:
    """The stored students whom an account reaches, found by any ID they have had, in any case."""

    def __init__(self, account: Account | None) -> None:
        self._is_limited = bool(account and account.limited_at)
        reach = Student.objects.visible_to(account)
        students = list(reach.values_list("pk", "number", "name"))
        self.numbers = {pk: number for pk, number, _ in students}
        self.names = {pk: name for pk, _, name in students}
        former = FormerNumber.objects.values_list("student", "number")
        known = [*(each for each in former if each[0] in self.numbers), *self.numbers.items()]
        self._by_number = {number.casefold(): pk for pk, number in known}
        self._by_number |= {number: pk for pk, number in known}
        self._padded = {n.lstrip("0"): pk for pk, n in known if n.startswith("0")}

    def find(self, number: str) -> int | None:
        return self._by_number.get(number) or self._by_number.get(number.casefold())

    def before_zeros_were_lost(self, number: str) -> int | None:
        return self._padded.get(number)

    def why_unknown(self, number: str) -> str:
        if meant := self.before_zeros_were_lost(number):
            return gettext(
                "The roster has %(number)s: the spreadsheet seems to have dropped the "
                "leading zeros. Format the column as Text and enter the IDs again."
            ) % {"number": self.numbers[meant]}
        if self._is_limited:
            return str(OUT_OF_REACH)
        return gettext(
            "This student is not on the roster. Correct the ID, or import the roster first."
        )

    def by_name(self) -> dict[str, list[int]]:
        students = defaultdict(list)
        for pk, name in self.names.items():
            students[fold(name)].append(pk)
        return dict(students)


def skip_erased(batch: Batch, numbers_in: Callable[[str], list[str]] = lambda n: [n]) -> None:
    """A file that was exported before an erasure must not bring the student back."""
    if digests := set(Erasure.objects.values_list("digest", flat=True)):
        digest_of = Erasure.digester()
        erased = each_distinct(
            batch.rows["student_id"],
            lambda cell: not digests.isdisjoint(map(digest_of, {cell, *numbers_in(cell)})),
        )
        batch.forget(erased.eq(True), gettext("Skipped students who were erased"))


def find_students(batch: Batch) -> None:
    """Add the column `student`, the primary key that each row's ID stands for."""
    skip_erased(batch)
    roster, rows = Roster(batch.account), batch.rows
    rows["student"] = each_distinct(rows["student_id"], roster.find)
    unknown = rows["student"].isna() & rows["student_id"].notna()
    batch.reject(unknown, "student_id", roster.why_unknown)
    if batch.has("name"):
        on_roster = each_distinct(rows["student"], lambda pk: fold(roster.names[pk]) or None)
        in_file = each_distinct(rows["name"], fold)
        differs = on_roster.notna() & in_file.notna() & (on_roster != in_file)
        batch.note_rows(
            differs, gettext("The roster has another name for this ID, and the ID counts")
        )
    batch.rows = rows.drop(columns=["student_id", "name"])


def student_column(step: Step) -> str:
    """The column that would say whose each of a step's rows is."""
    return "id" if step.model is Student else "student_id"


def heirs_in(steps: Sequence[Step]) -> dict[int, int]:
    """For each student in the steps who has been merged away, who has their rows now."""
    named = _named_in(steps)
    gone = named - set(Student.objects.among(list(named)).values_list("pk", flat=True))
    heirs: dict[int, int] = {}
    for step in steps if gone else ():
        for rows in (step.created, step.after):
            if "student_id" in rows:
                theirs = rows[rows["student_id"].isin(gone)]
                was = dict(zip(theirs[step.pk], theirs["student_id"], strict=True))
                stored = step.model._default_manager.filter(pk__among=list(was))
                heirs |= {was[pk]: now for pk, now in stored.values_list("pk", "student_id")}
    return heirs


def _students_in(steps: Sequence[Step]) -> set[int]:
    # Undo never removes a row that a merge has moved, so the heirs are the same before and after.
    return _named_in(steps) | set(heirs_in(steps).values())


def _named_in(steps: Sequence[Step]) -> set[int]:
    return {
        student
        for step in steps
        for rows in (step.created, step.after)
        if student_column(step) in rows
        for student in rows[student_column(step)].unique().tolist()
    }


class StudentRecordsImporter(Importer):
    def screen(self, batch: Batch) -> None:
        if "student_id" in batch.rows:
            skip_erased(batch)

    def announce(self, steps: Sequence[Step]) -> None:
        students = _students_in(steps)
        for step in steps:
            if student_column(step) not in step.after:
                students |= students_of(step.model, step.after[step.pk].tolist())
            elif step.model is Student and len(step.after):
                note_reach_changed()
        announce_students(students)

    def check_reach(self, steps: Sequence[Step]) -> None:
        touched = Student.objects.among(list(_students_in(steps)))
        if self.is_limited and touched.visible_to(self.account).count() < touched.count():
            raise RefusalError(
                Phrase(
                    "Some of its students have left your colleges since. Ask an admin of all "
                    "colleges to undo it."
                )
            )

    def count_exported(self, cohort: int | None) -> int:
        students = self._exported(cohort)
        if self.model is Student:
            return students.count()
        return int(self.model._default_manager.filter(student__in=students).count())

    def _exported(self, cohort: int | None) -> StudentQuerySet:
        students = Student.objects.visible_to(self.account)
        return students.filter(cohort=cohort) if cohort else students

    def export(self, cohort: int | None) -> Iterator[pd.DataFrame]:
        ids = list(self._exported(cohort).order_by("number").values_list("pk", flat=True))
        for start in range(0, len(ids), _STUDENTS_IN_A_PART):
            yield self.export_part(ids[start : start + _STUDENTS_IN_A_PART])

    def export_part(self, students: list[int]) -> pd.DataFrame:
        raise NotImplementedError
