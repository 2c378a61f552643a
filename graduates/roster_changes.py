"""What an admin changes in the course of a year: cohorts, standing, IDs and opting out."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext, gettext_noop

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.change_clock import note_students_left
from gradcast.database import writing_records
from gradcast.phrase_fields import phrase_of
from gradcast.phrases import Phrase, listed
from graduates.changes import Bearing, announce_students
from graduates.events import record_event
from graduates.models import Cohort, Erasure, FormerNumber, Standing, Student
from graduates.models.students import CohortState, StudentQuerySet


def set_cohort_state(*, cohort: Cohort, state: str, by: Account) -> None:
    with writing_records():
        Cohort.objects.filter(pk=cohort.pk).update(state=state)
        announce_students(cohort.students.values_list("pk", flat=True), Bearing.FORECASTS)
        detail = listed(cohort.pk, phrase_of(CohortState(state).label))
        audit(by, gettext_noop("Opened or closed a cohort"), detail)


def set_standing(*, students: StudentQuerySet, standing: str, by: Account) -> int:
    with writing_records():
        changing = dict(students.exclude(standing=standing).values_list("pk", "number"))
        Student.objects.among(list(changing)).update(standing=standing)
        label = phrase_of(Standing(standing).label)
        record_event(changing, by, Phrase("Standing set to: %(standing)s", standing=label))
        announce_students(changing, Bearing.FORECASTS)
        audit(by, gettext_noop("Set a student's standing"), label, students=changing.values())
    return len(changing)


def check_number_is_free(number: str, student: Student) -> None:
    """Imports find IDs in any letter case, so two that differ only in case would be one."""
    others = Student.objects.exclude(pk=student.pk).filter(number__iexact=number)
    former = FormerNumber.objects.exclude(student=student.pk).filter(number__iexact=number)
    if others.exists() or former.exists():
        raise ValidationError(
            gettext("Another student has or had this ID. If they are one person, merge them.")
        )
    if Erasure.objects.filter(digest=Erasure.digest_of(number)).exists():
        raise ValidationError(gettext("This ID was an erased student's, so imports pass over it."))


def change_number(*, student: Student, number: str, by: Account) -> None:
    with writing_records():
        check_number_is_free(number, student)
        old = Student.objects.values_list("number", flat=True).get(pk=student.pk)
        student.former_numbers.filter(number=number).delete()
        if old != number:
            student.former_numbers.create(number=old)
            Student.objects.filter(pk=student.pk).update(number=number)
            what = Phrase("Student ID changed from %(old)s to %(new)s", old=old, new=number)
            record_event([student.pk], by, what)
            announce_students([student.pk], Bearing.LISTS)
            note_students_left()
            audit(by, gettext_noop("Changed a student's ID"), students=[number])


def set_opted_out(*, student: Student, opted_out: bool, by: Account) -> None:
    what = Phrase("Opted out of forecasts") if opted_out else Phrase("Opted in to forecasts again")
    with writing_records():
        if Student.objects.filter(pk=student.pk, opted_out=not opted_out).update(
            opted_out=opted_out
        ):
            record_event([student.pk], by, what)
            announce_students([student.pk], Bearing.FORECASTS)
            audit(by, gettext_noop("Recorded a student's choice"), what, students=[student.number])
