"""Erasing a student from the records, and from every file, report and log that names them."""

import re
from dataclasses import replace
from datetime import date
from functools import cached_property

from django.contrib.admin.models import LogEntry
from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from gradcast.audit import AuditEntry, audit
from gradcast.change_clock import note_students_left
from gradcast.encryption import check_key, decrypt
from gradcast.errors import RefusalError
from gradcast.importing.history import Step
from gradcast.importing.models import BadRows, Import, ImportFile, ImportStep
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.queue import Job
from gradcast.sheets.reading import read_grids
from graduates.changes import student_erased
from graduates.importers.students import heirs_in, student_column
from graduates.models import Erasure, Student

_HAN = "\u3400-\u9fff"
# Chinese has no spaces, so next to it a word of another script has ended.
_IN_A_WORD = rf"[^\W_{_HAN}]"


def erasing_job(student: Student) -> Job:
    return Job("graduates.erasing.erase", Phrase("Erase a student"), {"student_id": student.pk})


def due_file_deletions(today: date) -> list[Job]:
    title = Phrase("Delete files that name erased students")
    return [Job("graduates.erasing.delete_late_files", title)] * _late_files().exists()


def delete_late_files(work: Work) -> None:
    with work.committing():
        _late_files().delete()
        work.result = {}


def _late_files() -> QuerySet[ImportFile]:
    """Brought after an erasure, and kept so far only so that they could still be applied."""
    return ImportFile.objects.filter(source__report__names_erased=True).defer("content")


class Traces:
    """What gives a student away in a file: an ID that they have had, or a name."""

    def __init__(self, student: Student) -> None:
        self.numbers = [student.number, *student.former_numbers.values_list("number", flat=True)]
        # A merge notes the duplicate's name, which may be spelt otherwise.
        told = student.events.values_list("what", flat=True)
        others = (getattr(what, "values", {}).get("duplicate_name", "") for what in told)
        self._names = {name.strip() for name in (student.name, *others)} - {""}

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        words = [*map(_whole_number, self.numbers), *map(_whole_name, self._names)]
        return re.compile("|".join(words), re.IGNORECASE)

    def are_in_file(self, sealed: bytes | memoryview) -> bool:
        try:
            texts = ["\n".join(grid.texts) for _, grid in read_grids(decrypt(sealed))]
        except RefusalError:
            return True  # Nobody can tell, and nothing can be imported from it.
        return any(map(self.pattern.search, texts))


def _whole_number(number: str) -> str:
    # A spreadsheet may have dropped an ID's leading zeros, or added a decimal.
    word = f"0*{re.escape(number.lstrip('0') or number)}"
    if number.isdecimal():
        # Not a part of a decimal, a date or a time.
        word = rf"(?<!\d[-.:]){word}(\.0+)?(?![-.:]\d)"
    return f"(?<!{_IN_A_WORD}){word}(?!{_IN_A_WORD})"


def _whole_name(name: str) -> str:
    goes_on = f"[{_HAN}]" if re.match(f"[{_HAN}]", name) else _IN_A_WORD
    word = r"\s*".join(map(re.escape, name.split()))
    return f"(?<!{goes_on}){word}(?!{goes_on})"


def erase(work: Work, student_id: int) -> None:
    check_key()  # With another key, every file would seem unreadable.
    traces = Traces(_student(student_id))
    # Reading every file takes long, so it is done before other writers have to wait.
    holds_them: dict[int, bool] = {}
    _search_new_files(work, traces, holds_them)
    with work.committing():
        _search_new_files(work, traces, holds_them)
        student = _student(student_id)
        holding = [pk for pk, found in holds_them.items() if found]
        _scrub_history(student, traces)
        _scrub_imports(holding, traces)
        student_erased.send(Student, traces=traces)
        AuditEntry.objects.filter(student_number__in=traces.numbers).update(student_number="")
        _scrub_admin_log(traces)
        student.delete()
        for number in traces.numbers:
            Erasure.objects.get_or_create(digest=Erasure.digest_of(number))
        note_students_left()
        detail = Phrase("Imported files deleted with them: %(count)s", count=len(holding))
        audit(work.run.owner, gettext_noop("Erased a student"), detail)


def _student(pk: int) -> Student:
    if student := Student.objects.filter(pk=pk).first():
        return student
    raise RefusalError(Phrase("This student has been merged or deleted meanwhile."))


def _search_new_files(work: Work, traces: Traces, holds_them: dict[int, bool]) -> None:
    new = list(ImportFile.objects.exclude(pk__among=list(holds_them)).values_list("pk", flat=True))
    for done, pk in enumerate(new):
        work.report(0.8 * done / len(new), Phrase("Searching the imported files"))
        file = ImportFile.objects.filter(pk=pk).first()
        holds_them[pk] = bool(file and traces.are_in_file(file.content))


def _scrub_history(student: Student, traces: Traces) -> None:
    """Take the student's rows out of what undo reads. The other students' rows stay."""
    keys = {student.pk}
    # In order, so that a merged duplicate's key is known by the time its records come.
    for pk in list(ImportStep.objects.order_by("pk").values_list("pk", flat=True)):
        stored = ImportStep.objects.get(pk=pk)
        step = Step.unpack(bytes(stored.content))
        frames = {"created": step.created, "before": step.before, "after": step.after}
        for rows in frames.values() if step.model is Student else ():
            keys.update(rows["id"][rows["number"].isin(traces.numbers)])
        keys |= {old for old, now in heirs_in([step]).items() if now == student.pk}
        column = student_column(step)
        kept = {n: rows[~rows[column].isin(keys)] for n, rows in frames.items() if column in rows}
        if any(len(rows) < len(frames[name]) for name, rows in kept.items()):
            stored.content = replace(step, **kept).pack()
            stored.save()


def _scrub_imports(holding: list[int], traces: Traces) -> None:
    ImportFile.objects.filter(pk__among=holding).delete()
    # Without its file, nobody can tell whose cells an import quotes.
    BadRows.objects.filter(source__file=None).delete()
    with_file = set(ImportFile.objects.values_list("pk", flat=True))
    for source in Import.objects.select_related("run").iterator():
        report = source.report
        for lists in (report, report.get("undo", {})):
            for name in lists.keys() & {"absent", "changes", "notes", "faults", "kept"}:
                lists[name] = [line for line in lists[name] if not _names(line, traces)]
        if source.pk not in with_file:
            # These quote cells without saying whose they are.
            report |= {"problems": [], "problem_count": 0}
            report["columns"] = [each | {"sample": []} for each in report.get("columns", [])]
        source.save(update_fields=["report"])


def _names(line: str | dict[str, str], traces: Traces) -> bool:
    return bool(traces.pattern.search(line if isinstance(line, str) else line["record"]))


def _scrub_admin_log(traces: Traces) -> None:
    entries = LogEntry.objects.values_list("pk", "object_repr")
    theirs = [pk for pk, name in entries if traces.pattern.search(name)]
    LogEntry.objects.filter(pk__among=theirs).delete()
