"""Giving students to counsellors, and sharing caseloads."""

from django.db.models import Q
from django.utils.translation import gettext_noop

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.change_clock import note_reach_changed
from gradcast.database import writing_records
from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from graduates.changes import Bearing, announce_students
from graduates.events import record_event
from graduates.models import Share, Student
from graduates.models.students import StudentQuerySet

NO_COUNSELLOR = Q(counsellor=None) | Q(counsellor__is_active=False)


def assign(*, students: StudentQuerySet, counsellor: Account | None, by: Account) -> int:
    """Contacts and next steps belong to the student, so they go along."""
    what = (
        Phrase("Assigned to %(counsellor)s", counsellor=counsellor.username)
        if counsellor
        else Phrase("Left without a counsellor")
    )
    with writing_records():
        moving = dict(students.exclude(counsellor=counsellor).values_list("pk", "number"))
        Student.objects.among(list(moving)).update(counsellor=counsellor)
        record_event(moving, by, what)
        announce_students(moving, Bearing.LISTS)
        note_reach_changed()
        audit(by, gettext_noop("Changed a student's counsellor"), what, students=moving.values())
    return len(moving)


def start_sharing(*, owner: Account, colleague: Account, by: Account) -> None:
    _check_whole_caseload(owner, by)
    with writing_records():
        share, _ = Share.objects.get_or_create(owner=owner, colleague=colleague)
        note_reach_changed()
        audit(by, gettext_noop("Shared a caseload"), str(share))


def stop_sharing(*, share: Share, by: Account) -> None:
    _check_whole_caseload(share.owner, by)
    with writing_records():
        audit(by, gettext_noop("Stopped sharing a caseload"), str(share))
        share.delete()
        note_reach_changed()


def _check_whole_caseload(owner: Account, by: Account) -> None:
    theirs = Student.objects.filter(counsellor=owner)
    if by.limited_at and not 0 < theirs.visible_to(by).count() == theirs.count():
        raise RefusalError(
            Phrase(
                "This caseload does not lie wholly in your colleges, so only an admin of all "
                "colleges can share it."
            )
        )
