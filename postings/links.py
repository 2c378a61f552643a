"""Giving students their own links, revoking them, and telling whose a link is."""

import secrets
from datetime import date, timedelta

from django.core import signing
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.phrases import Phrase
from graduates.events import record_event
from graduates.models import Student
from graduates.models.students import StudentQuerySet
from postings.models import Link
from postings.models.links import link_signer

USUAL_LIFE = timedelta(days=30)


def _works() -> Q:
    return Q(is_revoked=False, expires_on__gte=timezone.localdate())


def working_links() -> QuerySet[Link]:
    return Link.objects.filter(_works())


def link_of(token: str) -> Link | None:
    try:
        key = link_signer().unsign(token)
    except signing.BadSignature:
        return None
    return working_links().select_related("student__major").filter(key=key).first()


@transaction.atomic
def issue_links(students: list[int], until: date) -> None:
    """A link that works is kept, and lasts at least so long. One that has ended never returns."""
    theirs = Link.objects.filter(student__among=students)
    theirs.exclude(_works()).delete()
    new = (Link(student_id=pk, key=secrets.token_urlsafe(12), expires_on=until) for pk in students)
    # Never replaced: someone else may have just made it, and sent it.
    Link.objects.bulk_create(new, batch_size=2_000, ignore_conflicts=True)
    theirs.filter(expires_on__lt=until).update(expires_on=until)


def renewed_link(student: Student) -> Link:
    issue_links([student.pk], timezone.localdate() + USUAL_LIFE)
    return Link.objects.get(student=student)


@transaction.atomic
def revoke_links(*, students: StudentQuerySet, by: Account) -> int:
    working = working_links().filter(student__in=students)
    numbers = dict(working.values_list("student", "student__number"))
    Link.objects.filter(student__among=list(numbers)).update(is_revoked=True)
    record_event(numbers, by, Phrase("The link to their own page was revoked"))
    audit(by, gettext_noop("Revoked a student's link"), students=numbers.values())
    return len(numbers)
