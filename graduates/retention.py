"""Deleting, once a day, what has been kept for as long as the office chose."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from gradcast.audit import AuditEntry, audit
from gradcast.errors import RefusalError
from gradcast.importing.models import BadRows, Import, ImportFile
from gradcast.phrases import Phrase, listed
from gradcast.runs.execution import Work
from gradcast.runs.models import ACTIVE_STATES, Run
from gradcast.runs.queue import Job
from graduates.models import Cohort, Retention, Student


@dataclass(frozen=True)
class Overdue:
    """What a pass deletes on some day."""

    limits: Retention
    day: date

    def students(self) -> QuerySet[Student]:
        """A cohort that an admin keeps open is still being worked on."""
        if not (years := self.limits.student_years):
            return Student.objects.none()
        old = Student.objects.filter(cohort__lt=self.day.year - years)
        return old.exclude(cohort__in=Cohort.objects.open().years())

    def imports(self) -> QuerySet[Import]:
        old = self._older(Import.objects.all(), "created_at", self.limits.file_days)
        with_file = old.filter(Q(file__isnull=False) | Q(bad_rows__isnull=False))
        return with_file.exclude(run__state__in=ACTIVE_STATES)

    def runs(self) -> QuerySet[Run]:
        return self._older(
            Run.objects.exclude(state__in=ACTIVE_STATES), "ended_at", self.limits.run_days
        )

    def audit_entries(self) -> QuerySet[AuditEntry]:
        return self._older(AuditEntry.objects.all(), "at", self.limits.audit_days)

    def admin_history(self) -> QuerySet[LogEntry]:
        """Django's own record of edits, each of which is in the audit log too."""
        return self._older(LogEntry.objects.all(), "action_time", self.limits.audit_days)

    def sessions(self) -> QuerySet[Session]:
        return Session.objects.filter(expire_date__lt=timezone.now())

    def in_words(self) -> list[Phrase]:
        """Empty if there is nothing to delete."""
        kinds: dict[str, QuerySet[Any]] = {
            gettext_noop("Students: %(count)s"): self.students(),
            gettext_noop("Imported files: %(count)s"): self.imports(),
            gettext_noop("Ended runs: %(count)s"): self.runs(),
            gettext_noop("Audit entries: %(count)s"): self.audit_entries(),
            gettext_noop("Expired sign-ins: %(count)s"): self.sessions(),
        }
        counts = {template: rows.count() for template, rows in kinds.items()}
        return [Phrase(template, count=f"{n:,}") for template, n in counts.items() if n]

    def _older(self, rows: QuerySet[Any], field: str, days: int | None) -> QuerySet[Any]:
        if not days:
            return rows.none()
        first_kept = timezone.make_aware(datetime.combine(self.day - timedelta(days), time()))
        return rows.filter(**{f"{field}__lt": first_kept})


def due_passes(today: date) -> list[Job]:
    job = Job("graduates.retention.delete_overdue", Phrase("Delete what has been kept long enough"))
    return [job] * bool(Overdue(Retention.present(), today).in_words())


def delete_overdue(work: Work) -> None:
    # Imported late, so that the scheduler does not load pandas.
    from graduates.erasing import Erasing

    today = timezone.localdate()
    students = _keys(Overdue(Retention.present(), today).students())
    erasing = Erasing(work, students) if students else None
    with work.committing():
        # An admin may have thought better of a limit while the files were searched.
        overdue = Overdue(Retention.present(), today)
        if _keys(overdue.students()) != students:
            raise RefusalError(
                Phrase("The students to erase changed meanwhile. Nothing was deleted today.")
            )
        deleted, imports = overdue.in_words(), _keys(overdue.imports())
        for model in (ImportFile, BadRows):
            model.objects.filter(source__among=imports).delete()
        if erasing:
            count = erasing.carry_out()
            deleted.append(Phrase("Imported files deleted with them: %(count)s", count=count))
        overdue.runs().only("pk").delete()
        for rows in (overdue.audit_entries(), overdue.admin_history(), overdue.sessions()):
            rows.delete()
        if deleted:
            audit(None, gettext_noop("Deleted what was kept long enough"), listed(*deleted))


def _keys(rows: QuerySet[Any]) -> list[int]:
    return list(rows.order_by("pk").values_list("pk", flat=True))
