"""Logging contacts and next steps. None of this waits for the writers of records."""

from datetime import date

from django.db import transaction
from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext_noop

from employment.models import Case, Channel, Contact
from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.phrases import Phrase
from graduates.events import record_event
from graduates.models.students import StudentQuerySet


def cases_of(students: list[int]) -> QuerySet[Case]:
    cases = (Case(student_id=pk) for pk in students)
    Case.objects.bulk_create(cases, ignore_conflicts=True, batch_size=2_000)
    return Case.objects.filter(pk__among=students)


@transaction.atomic
def log_contact(
    *, students: StudentQuerySet, on: date, channel: str, note: str, by: Account
) -> list[Contact]:
    numbers = dict(students.values_list("pk", "number"))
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
    cases_of(students).update(next_step=step, next_step_on=on)
    record_event(students, by, Phrase("Next step set for %(date)s", date=on.isoformat()), step)


@transaction.atomic
def finish_next_step(*, case: Case, by: Account) -> None:
    if (
        Case.objects.filter(pk=case.pk)
        .exclude(next_step="")
        .update(next_step="", next_step_on=None)
    ):
        record_event([case.pk], by, Phrase("Next step done"), case.next_step)


def _refresh_last_contact(students: list[int]) -> None:
    reached = Contact.objects.filter(student=OuterRef("pk")).exclude(channel=Channel.NO_ANSWER)
    latest = reached.values("student").annotate(latest=Max("on")).values("latest")
    cases_of(students).update(last_contact_on=Subquery(latest))
