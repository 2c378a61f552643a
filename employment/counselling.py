"""Logging contacts and next steps. None of this waits for the writers of records."""

from datetime import date

from django.db import connection, transaction
from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext_noop

from employment.models import Case, Channel, Contact
from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from graduates.events import record_event
from graduates.models.students import COUNTED_STANDINGS, Student, StudentQuerySet


def cases_of(students: list[int]) -> QuerySet[Case]:
    cases = (Case(student_id=pk) for pk in students)
    Case.objects.bulk_create(cases, ignore_conflicts=True, batch_size=2_000)
    return Case.objects.filter(pk__among=students)


def steps_due_by(day: date) -> QuerySet[Case]:
    """A deferred or withdrawn student's step waits until they are back."""
    return Case.objects.filter(next_step_on__lte=day, student__standing__in=COUNTED_STANDINGS)


@transaction.atomic
def log_contact(
    *, students: StudentQuerySet, on: date, channel: str, note: str, by: Account
) -> list[Contact]:
    numbers = dict(students.values_list("pk", "number"))
    _hold(list(numbers))
    facts = {"on": on, "channel": channel, "note": note, "author": by.username}
    contacts = [Contact(student_id=pk, **facts) for pk in numbers]
    Contact.objects.bulk_create(contacts, batch_size=2_000)
    _refresh_last_contact(list(numbers))
    audit(by, gettext_noop("Logged a contact"), students=numbers.values())
    return contacts


@transaction.atomic
def delete_contact(*, contact: Contact, by: Account) -> None:
    contact.delete()
    _refresh_last_contact([contact.student_id])
    audit(by, gettext_noop("Deleted a contact"), students=[contact.student.number])


@transaction.atomic
def set_next_step(*, students: list[int], step: str, on: date, by: Account) -> None:
    _hold(students)
    cases_of(students).update(next_step=step, next_step_on=on)
    record_event(students, by, Phrase("Next step set for %(date)s", date=on.isoformat()), step)
    numbers = Student.objects.among(students).values_list("number", flat=True)
    audit(by, gettext_noop("Set a next step"), students=numbers)


@transaction.atomic
def finish_next_step(*, case: Case, by: Account) -> None:
    if (
        Case.objects.filter(pk=case.pk)
        .exclude(next_step="")
        .update(next_step="", next_step_on=None)
    ):
        record_event([case.pk], by, Phrase("Next step done"), case.next_step)
        audit(by, gettext_noop("Finished a next step"), students=[case.student.number])


def _hold(students: list[int]) -> None:
    """Take turns with a merge of these students. Django's own locks would wait for imports too."""
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT id FROM graduates_student WHERE id = ANY(%s) ORDER BY id FOR KEY SHARE",
            [students],
        )
        if cursor.rowcount < len(set(students)):
            raise RefusalError(Phrase("This student has been merged or deleted meanwhile."))


def _refresh_last_contact(students: list[int]) -> None:
    reached = Contact.objects.filter(student=OuterRef("pk")).exclude(channel=Channel.NO_ANSWER)
    latest = reached.values("student").annotate(latest=Max("on")).values("latest")
    cases_of(students).update(last_contact_on=Subquery(latest))
