"""Erasing students from the records, and from every file, report and log that names them."""

from dataclasses import replace
from datetime import date

from django.contrib.admin.models import LogEntry
from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from gradcast.audit import AuditEntry, audit
from gradcast.change_clock import note_students_left
from gradcast.encryption import check_key
from gradcast.errors import RefusalError
from gradcast.importing.history import Step
from gradcast.importing.models import BadRows, Import, ImportFile, ImportStep
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.models import Run
from gradcast.runs.queue import Job
from graduates.changes import student_erased
from graduates.importers.students import heirs_in, student_column
from graduates.models import Erasure, Student
from graduates.traces import Traces

_STUDENTS_AT_ONCE = 2_000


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


def erase(work: Work, student_id: int) -> None:
    _check_still_there(student_id)
    erasing = Erasing(work, [student_id])
    with work.committing():
        _check_still_there(student_id)
        detail = Phrase("Imported files deleted with them: %(count)s", count=erasing.carry_out())
        audit(work.run.owner, gettext_noop("Erased a student"), detail)


def _check_still_there(pk: int) -> None:
    if not Student.objects.filter(pk=pk).exists():
        raise RefusalError(Phrase("This student has been merged or deleted meanwhile."))


class Erasing:
    """Reading every file takes long, so it is done at once, before other writers have to wait."""

    def __init__(self, work: Work, students: list[int]) -> None:
        check_key()  # With another key, every file would seem unreadable.
        self._work, self.students, self._traces = work, students, Traces(students)
        self._holds_them: dict[int, bool] = {}
        self._search_new_files()

    def carry_out(self) -> int:
        """Call inside `work.committing`. Returns how many imported files went with them."""
        traces = self._traces
        self._search_new_files()
        holding = [pk for pk, found in self._holds_them.items() if found]
        _scrub_history(self.students, traces)
        _scrub_imports(holding, traces)
        student_erased.send(Student, traces=traces)
        AuditEntry.objects.filter(student_number__among=traces.numbers).update(student_number="")
        _scrub_admin_log(traces)
        for start in range(0, len(self.students), _STUDENTS_AT_ONCE):
            Student.objects.among(self.students[start : start + _STUDENTS_AT_ONCE]).delete()
        Erasure.objects.bulk_create(
            (Erasure(digest=digest) for digest in map(Erasure.digester(), traces.numbers)),
            batch_size=_STUDENTS_AT_ONCE,
            ignore_conflicts=True,
        )
        note_students_left()
        return len(holding)

    def _search_new_files(self) -> None:
        unread = ImportFile.objects.exclude(pk__among=list(self._holds_them))
        new = list(unread.values_list("pk", flat=True))
        for done, pk in enumerate(new):
            self._work.report(0.8 * done / len(new), Phrase("Searching the imported files"))
            file = ImportFile.objects.filter(pk=pk).first()
            self._holds_them[pk] = bool(file and self._traces.are_in_file(file.content))


def _scrub_history(students: list[int], traces: Traces) -> None:
    """Take the students' rows out of what undo reads. The other students' rows stay."""
    erased, keys = set(students), set(students)
    # In order, so that a merged duplicate's key is known by the time its records come.
    for pk in list(ImportStep.objects.order_by("pk").values_list("pk", flat=True)):
        stored = ImportStep.objects.get(pk=pk)
        step = Step.unpack(bytes(stored.content))
        frames = {"created": step.created, "before": step.before, "after": step.after}
        for rows in frames.values() if step.model is Student else ():
            keys.update(rows["id"][rows["number"].isin(traces.numbers)])
        keys |= {old for old, now in heirs_in([step]).items() if now in erased}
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
            # In a file without a header, someone's record was taken for it.
            if any(traces.are_in(each["header"]) for each in report["columns"]):
                report |= {"columns": [], "faults": []}
                Run.objects.filter(arguments__import_id=source.pk).update(error="")
        source.save(update_fields=["report"])


def _names(line: str | dict[str, str], traces: Traces) -> bool:
    return traces.are_in(line if isinstance(line, str) else line["record"])


def _scrub_admin_log(traces: Traces) -> None:
    entries = LogEntry.objects.values_list("pk", "object_repr")
    theirs = [pk for pk, name in entries if traces.are_in(name)]
    LogEntry.objects.filter(pk__among=theirs).delete()
