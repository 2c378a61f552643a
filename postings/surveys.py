"""Asking everyone without an outcome for one, through their own links."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext, gettext_noop

from employment import review
from employment.open_outcomes import outcome_is_open
from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.errors import RefusalError
from gradcast.mailing import Send, mailer
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.queue import Job
from graduates.models import Student
from graduates.models.students import StudentQuerySet, of_visible_students
from postings.links import issue_links, working_links
from postings.models import Invitation, Link, Survey
from postings.models.links import InvitationQuerySet

_BETWEEN_MAILS = timedelta(weeks=1)
_READ_AT_ONCE = 20


def without_outcome(students: StudentQuerySet) -> StudentQuerySet:
    waiting = review.waiting().values("student")
    return students.counted().filter(outcome_is_open()).exclude(pk__in=waiting)


@transaction.atomic
def start_survey(*, survey: Survey, students: StudentQuerySet, by: Account) -> None:
    invited = list(without_outcome(students).values_list("pk", flat=True))
    if not invited:
        raise RefusalError(gettext("All of these students have an outcome."))
    # A second click waits here for the first, and then finds its invitations.
    Account.objects.select_for_update(no_key=True).get(pk=by.pk)
    asked = Invitation.objects.running().filter(survey__name=survey.name, survey__owner=by)
    if not (invited := sorted({*invited} - {*asked.values_list("student", flat=True)})):
        raise RefusalError(gettext("These students are already in a survey of this name."))
    survey.owner = by
    survey.save()
    invitations = (Invitation(survey=survey, student_id=pk) for pk in invited)
    Invitation.objects.bulk_create(invitations, batch_size=2_000)
    issue_links(invited, survey.ends_on)
    audit(by, gettext_noop("Started a survey"), survey.name)
    if survey.by_email:
        mailing_job(survey).enqueue(by)


@transaction.atomic
def end_survey(*, survey: Survey, by: Account) -> None:
    """No more is sent or counted. The links go on working unless they are revoked."""
    yesterday = timezone.localdate() - timedelta(days=1)
    if Survey.objects.filter(pk=survey.pk, ends_on__gt=yesterday).update(ends_on=yesterday):
        audit(by, gettext_noop("Ended a survey"), survey.name)


def note_in_surveys(student: Student, day_field: str) -> None:
    """That the student has opened their page, or answered."""
    unnoted = student.invitations.running().filter(**{day_field: None})
    if unnoted.exists():
        unnoted.update(**{day_field: timezone.localdate()})


def unanswered(survey: Survey) -> InvitationQuerySet:
    """Those who are still worth asking, and can still answer."""
    return survey.invitations.filter(
        answered_on=None,
        student__in=without_outcome(Student.objects.all()),
    ).filter(student__in=working_links().values("student"))


def _mailable(survey: Survey) -> QuerySet[Invitation]:
    asked = unanswered(survey).running().filter(is_refused=False)
    return asked.exclude(student__email="").exclude(student__wishes__wants_mail=False)


def _due(survey: Survey, today: date, *, now: bool = False) -> QuerySet[Invitation]:
    """By the schedule, or `now` all who have had no email today."""
    in_turn = Q(mailed_on__lte=today - _BETWEEN_MAILS, mails__lte=survey.reminders)
    is_due = Q(mailed_on=None) | (Q(mailed_on__lt=today) if now else in_turn)
    return _mailable(survey).filter(is_due)


def mailing_job(survey: Survey, *, now: bool = False) -> Job:
    title = Phrase("Send the survey %(name)s", name=survey.name)
    return Job("postings.surveys.send_mails", title, {"survey_id": survey.pk, "now": now})


def due_reminders(today: date) -> list[Job]:
    running = (
        Survey.objects.filter(by_email=True, ends_on__gte=today) if settings.SENDS_MAIL else ()
    )
    return [mailing_job(each) for each in running if _due(each, today).exists()]


def send_mails(work: Work, survey_id: int, now: bool) -> None:
    survey, today = Survey.objects.get(pk=survey_id), timezone.localdate()
    work.result = {"survey": survey.pk}
    due = _due(survey, today, now=now).select_related("student__link")
    keys = list(due.order_by("pk").values_list("pk", flat=True))
    with translation.override(survey.language), mailer() as send:
        for start in range(0, len(keys), _READ_AT_ONCE):
            work.report(start / len(keys), Phrase("Sending"))
            # Read late, since students answer, decline or lose their link during a long run.
            for each in due.filter(pk__in=keys[start : start + _READ_AT_ONCE]):
                _send_once(each, survey, today, send)
    with work.committing():
        pass


def _send_once(invitation: Invitation, survey: Survey, today: date, send: Send) -> None:
    this = Invitation.objects.filter(pk=invitation.pk)
    unsent = {"mails": invitation.mails, "mailed_on": invitation.mailed_on}
    # Claimed first, so that two runs at once send nobody two copies.
    if this.running().filter(**unsent).update(mails=F("mails") + 1, mailed_on=today):
        try:
            if not send(invitation.student.email, *_message(survey, invitation)):
                this.update(is_refused=True, **unsent)
        except RefusalError:
            this.update(**unsent)
            raise


def _message(survey: Survey, invitation: Invitation) -> tuple[str, str]:
    student = invitation.student
    subject = (
        gettext("Reminder: %(survey)s") % {"survey": survey} if invitation.mails else survey.name
    )
    context = {"student": student, "link": student.link, "site": survey.site, "survey": survey}
    return subject, render_to_string("postings/link_mail.txt", context)


def response(survey: Survey, account: Account) -> list[dict[str, Any]]:
    """Counts and the response rate for each college, and last for all together."""
    counts = {
        "invited": Count("pk"),
        "mailed": Count("mailed_on"),
        "no_address": Count("pk", filter=Q(student__email="") | Q(is_refused=True)),
        "opened": Count("opened_on"),
        "answered": Count("answered_on"),
    }
    invitations = of_visible_students(survey.invitations.all(), account)
    by_college = invitations.values(college=F("student__college__name")).annotate(**counts)
    rows: list[Any] = list(by_college.order_by("college"))
    total = {name: sum(row[name] for row in rows) for name in counts}
    return [
        row | {"rate": row["answered"] / row["invited"] if row["invited"] else None}
        for row in [*(rows if len(rows) > 1 else []), total]
    ]


def link_rows(survey: Survey, account: Account) -> Iterator[list[Any]]:
    """For the sheet: those who have not answered, each with their link."""
    audit(account, gettext_noop("Exported students' links"), survey.name)
    asked = of_visible_students(unanswered(survey), account).order_by("student__number")
    shown = ["number", "name", "college__name", "major__name", "email", "phone"]
    for *cells, key, expires_on in asked.values_list(
        *(f"student__{name}" for name in [*shown, "link__key", "link__expires_on"])
    ):
        yield [*cells, survey.site + Link(key=key).get_absolute_url(), expires_on]
