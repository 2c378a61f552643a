"""Freezing a cohort's figures on a set date."""

from datetime import date

from django.db.models import BooleanField, ExpressionWrapper, F, QuerySet, Value
from django.utils import timezone
from django.utils.translation import gettext_noop

from employment.models import FrozenRow, Snapshot
from employment.population import FACTS, LINKS, FrozenPopulation, Population
from employment.reports.scope import Scope
from gradcast.accounts.models import Account, Role
from gradcast.audit import audit
from gradcast.frames import copy_rows
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.queue import Job
from graduates.cohort_choice import EVERYONE


def snapshots_for(account: Account) -> QuerySet[Snapshot]:
    """A counsellor has none: whose students they were then is no guide to whose they are now.

    Nor has an API account: a snapshot less the live report could be one student.
    """
    taken = Snapshot.objects.exclude(taken_at=None)
    return taken if account.is_in_office and account.role != Role.COUNSELLOR else taken.none()


def freezing_job(snapshot: Snapshot) -> Job:
    title = Phrase("Freeze the figures as “%(name)s”", name=snapshot.name)
    return Job("employment.snapshots.freeze", title, {"snapshot_id": snapshot.pk})


def due_snapshots(today: date) -> list[Job]:
    """One that was set for a later date is taken once that day is over."""
    return [freezing_job(each) for each in Snapshot.objects.filter(taken_at=None, as_of__lt=today)]


def freeze(work: Work, snapshot_id: int) -> None:
    with work.committing():
        work.result = {"snapshots": None}
        snapshot = Snapshot.objects.filter(pk=snapshot_id, taken_at=None).first()
        if snapshot is None:
            return
        scope = Scope(None, str(snapshot.cohort or EVERYONE), as_of=snapshot.as_of)
        live = scope.population()
        _copy(live, snapshot, is_last_years=False)
        if snapshot.cohort:
            _copy(scope.last_years_population(), snapshot, is_last_years=True)
        frozen = FrozenPopulation(snapshot)
        snapshot.names = {
            column: live.stored_names(column, [key for key, _ in frozen.grouped(column) if key])
            for column in LINKS
        }
        snapshot.taken_at = timezone.now()
        snapshot.save()
        audit(work.run.owner, gettext_noop("Froze the figures"), snapshot.name)


def _copy(live: Population, snapshot: Snapshot, *, is_last_years: bool) -> None:
    copy_rows(
        live.rows,
        FrozenRow,
        snapshot_id=Value(snapshot.pk),
        student_id=F("pk"),
        is_pending=ExpressionWrapper(live.is_pending, BooleanField()),
        is_last_years=Value(is_last_years),
        **{fact: F(live.column(fact)) for fact in FACTS},
    )
