"""An outcome's way from being typed to being counted: submitted, then approved or returned."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from employment.models import (
    Employer,
    Outcome,
    Source,
    Submission,
    SubmissionState,
)
from employment.models.outcomes import Reported, marks_on_overwriting
from gradcast.accounts.models import Account, Role
from gradcast.audit import audit, name_of
from gradcast.database import writing_records
from gradcast.errors import RefusalError
from gradcast.phrases import Phrase, listed
from graduates.changes import announce_students
from graduates.events import record_event
from graduates.models import Student
from graduates.models.students import COUNTED_STANDINGS, StudentQuerySet, of_visible_students

# Both are generous: they are there to catch a slip of the finger.
_LONGEST_STUDY_YEARS, _HIGHEST_SALARY = 10, 1_000_000
_SOURCES: dict[str, str] = {Role.ADMIN: Source.ADMIN, Role.COUNSELLOR: Source.COUNSELLOR}


def check_not_in_future(day: date) -> None:
    if day > timezone.localdate():
        raise ValidationError(gettext("This date is in the future."))


def in_their_time(day: date, students: StudentQuerySet) -> date:
    this_year = timezone.localdate().year
    cohort = students.aggregate(latest=Max("cohort_id"))["latest"] or this_year
    earliest = min(cohort, this_year) - _LONGEST_STUDY_YEARS
    if day.year < earliest:
        refusal = gettext("This is too long ago. Check the year: the earliest is %(year)s.")
        raise ValidationError(refusal % {"year": earliest})
    return day


def check_salary(salary: float) -> None:
    if not salary <= _HIGHEST_SALARY:
        refusal = gettext("This is too much for one month. The most is %(most)s.")
        raise ValidationError(refusal % {"most": f"{_HIGHEST_SALARY:,}"})


def check_agrees(submission: Submission) -> None:
    told = submission.told_class
    if told and told.placed is False and (submission.employer or submission.monthly_salary):
        raise ValidationError(gettext("An unplaced student has no employer or salary."))


def waiting() -> QuerySet[Submission]:
    return Submission.objects.filter(state=SubmissionState.SUBMITTED)


def submissions_for(account: Account) -> QuerySet[Submission]:
    return of_visible_students(Submission.objects.all(), account)


def waiting_for(account: Account) -> QuerySet[Submission]:
    return submissions_for(account) & waiting()


def returned() -> QuerySet[Submission]:
    """Those that nothing has followed, so that someone still has to answer them."""
    theirs = {"student": OuterRef("student")}
    return Submission.objects.filter(
        ~Exists(Submission.objects.filter(pk__gt=OuterRef("pk"), **theirs)),
        state=SubmissionState.RETURNED,
    )


def to_answer() -> QuerySet[Submission]:
    """A deferred or withdrawn student's returned outcome waits until they are back."""
    return returned().filter(student__standing__in=COUNTED_STANDINGS)


def replaced_by_students(reports: Iterable[Submission]) -> dict[int, Submission]:
    """By student, the counsellor's report that their own replaced before anyone had reviewed it."""
    students = [each.student_id for each in reports if each.source == Source.STUDENT]
    later = Submission.objects.filter(student=OuterRef("student"), pk__gte=OuterRef("pk"))
    unseen = Submission.objects.filter(
        ~Exists(later.exclude(reviewed_at=None)),
        student__in=students,
        source=Source.COUNSELLOR,
        state=SubmissionState.REPLACED,
    )
    return {each.student_id: each for each in unseen.order_by("pk")}


def note_arrived(outcome: Outcome) -> None:
    """An outcome that is stored without a submission answers a returned one that is no newer."""
    answered = returned().filter(student=outcome.student_id, reported_on__lte=outcome.reported_on)
    answered.update(state=SubmissionState.REPLACED)


def submit(*, submission: Submission, by: Account) -> None:
    """Store a new submission in place of any that is waiting. An admin's is approved at once."""
    submission.source = _SOURCES.get(by.role, Source.STUDENT)
    submission.submitted_by, submission.says_placed = by.username, submission.tells_of_a_place
    with writing_records() if by.is_admin else transaction.atomic():
        # Two submissions for one student take turns.
        Student.objects.select_for_update(no_key=True).get(pk=submission.student_id)
        waiting().filter(student=submission.student).update(state=SubmissionState.REPLACED)
        submission.save()
        if by.is_admin:
            approve(submissions=Submission.objects.filter(pk=submission.pk), by=by)
            submission.refresh_from_db()
        else:
            what = Phrase("Submitted for approval: %(outcome)s", outcome=_in_brief(submission))
            record_event([submission.student_id], by, what)
            audit(by, gettext_noop("Submitted an outcome"), students=[submission.student.number])


def approve(*, submissions: QuerySet[Submission], by: Account) -> int:
    """Approve those that are still waiting, and return their number."""
    with writing_records():
        approved = _decide(submissions, SubmissionState.APPROVED, by)
        employers = Employer.named({each.employer for each in approved})
        for each in approved:
            _make_outcome(each, employers.get(each.employer), by)
            if each.source != Source.ADMIN:
                what = Phrase("Approved: %(outcome)s", outcome=_in_brief(each))
                record_event([each.student_id], by, what)
        described = _describe_employers(approved, employers)
        colleagues = Outcome.objects.filter(employer__in=described).values_list("student")
        announce_students({each.student_id for each in approved} | {pk for (pk,) in colleagues})
        numbers = [each.student.number for each in approved]
        audit(by, gettext_noop("Approved an outcome"), students=numbers)
    return len(approved)


@transaction.atomic
def send_back(*, submission: Submission, reason: str, by: Account) -> None:
    this = Submission.objects.filter(pk=submission.pk)
    if not _decide(this, SubmissionState.RETURNED, by):
        raise RefusalError(Phrase("This outcome is no longer waiting for approval."))
    this.update(reason=reason)
    what = Phrase("Returned: %(outcome)s", outcome=_in_brief(submission))
    record_event([submission.student_id], by, what, reason)
    audit(by, gettext_noop("Returned an outcome"), students=[submission.student.number])


def note_withdrawn(outcome: Outcome, by: Account | None) -> None:
    """Keep on the timeline what a report said, before it is changed or deleted."""
    what = Phrase(
        "The report of %(date)s was changed or deleted. It said: %(outcome)s",
        date=outcome.reported_on.isoformat(),
        outcome=_in_brief(outcome),
    )
    record_event([outcome.student_id], by, what)


def make_way(outcome: Outcome, by: Account | None) -> dict[str, Any]:
    """Note what is about to be typed over, and return what its successor must keep of it."""
    note_withdrawn(outcome, by)
    return {"overwritten": marks_on_overwriting(vars(outcome)), "dated_on_arrival": False}


def _decide(submissions: QuerySet[Submission], state: str, by: Account) -> list[Submission]:
    chosen = waiting().filter(pk__among=list(submissions.values_list("pk", flat=True)))
    locked = chosen.select_for_update(of=["self"])
    decided = list(locked.select_related("student", "destination", "stated_class"))
    Submission.objects.filter(pk__among=[each.pk for each in decided]).update(
        state=state, reviewed_by=name_of(by), reviewed_at=timezone.now()
    )
    return decided


def _make_outcome(submission: Submission, employer: Employer | None, by: Account) -> None:
    content = {each.attname: getattr(submission, each.attname) for each in Reported._meta.fields}
    key = {"student_id": submission.student_id, "reported_on": content.pop("reported_on")}
    if same_day := Outcome.objects.filter(**key).first():
        content |= make_way(same_day, by)
    Outcome.objects.update_or_create(content | {"employer": employer}, **key)


def _describe_employers(approved: list[Submission], employers: dict[str, Employer]) -> set[int]:
    """Fill in what is not yet known of each employer, and return those that gained something."""
    described = set()
    for each in filter(lambda each: each.employer, approved):
        this = Employer.objects.filter(pk=employers[each.employer].pk)
        told = [("type", None, each.employer_type_id), ("size", None, each.employer_size_id)]
        for name, blank, value in [*told, ("industry", "", each.industry)]:
            if value and this.filter(**{name: blank}).update(**{name: value}):
                described.add(employers[each.employer].pk)
    return described


def _in_brief(report: Outcome | Submission) -> Phrase:
    kinds = [each.label for each in (report.destination, report.stated_class) if each]
    salary = "" if report.monthly_salary is None else f"{report.monthly_salary:.0f}"
    details = [str(report.employer or ""), report.job_title, report.city, salary]
    return listed(*kinds, *filter(None, details))
