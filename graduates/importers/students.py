"""What every importer of students' records shares: finding the student, and announcing them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from gradcast.frames import each_distinct
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import PersonName
from gradcast.importing.declaration import Column, Importer
from gradcast.importing.history import Step
from gradcast.spelling import fold
from graduates.changes import announce_students, students_of
from graduates.importers.cells import StudentNumber
from graduates.models import Student

ID_ALIASES = (
    "学号, 学生学号, XH, Stu_id, student number, student no, student code, matriculation number, "
    "matric no, roll number, roll no, registration number, SID, NIM, 学生编号, ID, student"
)
NAME_ALIASES = "姓名, 学生姓名, XM, Stu_name, student name, full name, nama, 名字, 学生, student"
STUDENT_ID = Column("student_id", StudentNumber(), ID_ALIASES, required=True)
# Beside an ID, a name only serves to check it.
NAME_TO_CHECK = Column("name", PersonName(), NAME_ALIASES, exported=False)

_STUDENTS_IN_A_PART = 5_000


class Roster:
    """The stored students, found by ID in any letter case."""

    def __init__(self) -> None:
        students = list(Student.objects.values_list("pk", "number", "name"))
        self.numbers = {pk: number for pk, number, _ in students}
        self.names = {pk: name for pk, _, name in students}
        self._by_number = {number.casefold(): pk for pk, number, _ in students}
        self._by_number |= {number: pk for pk, number, _ in students}
        self._padded = {n.lstrip("0"): pk for pk, n, _ in students if n.startswith("0")}

    def find(self, number: str) -> int | None:
        return self._by_number.get(number) or self._by_number.get(number.casefold())

    def before_zeros_were_lost(self, number: str) -> int | None:
        return self._padded.get(number)

    def why_unknown(self, number: str) -> str:
        if meant := self.before_zeros_were_lost(number):
            return (
                f"The roster has {self.numbers[meant]}: the spreadsheet seems to have dropped the "
                "leading zeros. Format the column as Text and enter the IDs again."
            )
        return "This student is not on the roster. Correct the ID, or import the roster first."

    def by_name(self) -> dict[str, list[int]]:
        students = defaultdict(list)
        for pk, name in self.names.items():
            students[fold(name)].append(pk)
        return dict(students)


def find_students(batch: Batch) -> None:
    """Add the column `student`, the primary key that each row's ID stands for."""
    roster, rows = Roster(), batch.rows
    rows["student"] = each_distinct(rows["student_id"], roster.find)
    unknown = rows["student"].isna() & rows["student_id"].notna()
    batch.reject(unknown, "student_id", roster.why_unknown)
    if batch.has("name"):
        on_roster = each_distinct(rows["student"], lambda pk: fold(roster.names[pk]) or None)
        in_file = each_distinct(rows["name"], fold)
        differs = on_roster.notna() & in_file.notna() & (on_roster != in_file)
        batch.note_rows(differs, "The roster has another name for this ID, and the ID counts")
    batch.rows = rows.drop(columns=["student_id", "name"])


class StudentRecordsImporter(Importer):
    def announce(self, steps: Sequence[Step]) -> None:
        students: set[int] = set()
        for step in steps:
            link = "id" if step.model is Student else "student_id"
            for rows in (step.created, step.after):
                if link in rows:
                    students.update(rows[link].unique().tolist())
            if link not in step.after:
                students |= students_of(step.model, step.after[step.pk].tolist())
        announce_students(students)

    def export(self, cohort: int | None) -> Iterator[pd.DataFrame]:
        students = Student.objects.filter(cohort=cohort) if cohort else Student.objects.all()
        ids = list(students.order_by("number").values_list("pk", flat=True))
        for start in range(0, len(ids), _STUDENTS_IN_A_PART):
            yield self.export_part(ids[start : start + _STUDENTS_IN_A_PART])

    def export_part(self, students: list[int]) -> pd.DataFrame:
        raise NotImplementedError
