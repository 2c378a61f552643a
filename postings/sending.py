"""What a counsellor sends to one student: a job, or the link to their own page."""

from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from employment.counselling import log_contact
from employment.models import Channel
from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.errors import RefusalError
from gradcast.mailing import mailer
from graduates.models import Student
from postings.facts import Facts, keywords
from postings.links import renewed_link
from postings.models import JobMark, Link, Posting, Wishes


def can_be_mailed(student: Student) -> bool:
    declines = Wishes.objects.filter(student=student, wants_mail=False)
    return settings.SENDS_MAIL and bool(student.email) and not declines.exists()


def send_job(*, student: Student, posting: Posting, by: Account, site_url: str) -> bool:
    """Put it on the student's page, and log a contact. Says whether it went by email too."""
    if not Posting.objects.open().filter(pk=posting.pk).exists():
        raise RefusalError(gettext("This posting has closed."))
    # Claimed first, so that a second click sends no second email.
    JobMark.objects.get_or_create(student=student, posting=posting)
    mark = JobMark.objects.filter(student=student, posting=posting)
    if not mark.filter(sent_at=None).update(sent_at=timezone.now()):
        raise RefusalError(gettext("This job has already been sent to the student."))
    is_mailed = can_be_mailed(student)
    try:
        if is_mailed:
            subject = gettext("A job for you: %(title)s") % {"title": posting.title}
            # Someone revoked it for a reason, which may be this very address.
            is_revoked = Link.objects.filter(student=student, is_revoked=True).exists()
            link = None if is_revoked else renewed_link(student)
            facts = {"posting": posting, "facts": Facts(posting, keywords())}
            _mail(student, subject, "postings/job_mail.txt", link, site_url, **facts)
        note = gettext("Sent a job: %(posting)s") % {"posting": posting}
        _log(student, Channel.EMAIL if is_mailed else Channel.MESSAGE, note, by)
    except RefusalError:
        mark.filter(reaction="").delete()
        mark.update(sent_at=None)
        raise
    return is_mailed


def mail_link(*, student: Student, by: Account, site_url: str) -> None:
    subject = gettext("Your page at the career office")
    _mail(student, subject, "postings/link_mail.txt", renewed_link(student), site_url)
    _log(student, Channel.EMAIL, gettext("Sent the link to their own page"), by)


@transaction.atomic
def show_link(*, student: Student, by: Account, site_url: str) -> str:
    audit(by, gettext_noop("Revealed a student's link"), students=[student.number])
    return site_url + renewed_link(student).get_absolute_url()


def _mail(
    student: Student, subject: str, template: str, link: Link | None, site_url: str, **more: object
) -> None:
    body = render_to_string(template, {"student": student, "link": link, "site": site_url} | more)
    with mailer() as send:
        if not send(student.email, subject, body):
            raise RefusalError(gettext("The mail server refused the student's address."))


def _log(student: Student, channel: str, note: str, by: Account) -> None:
    this = Student.objects.filter(pk=student.pk)
    log_contact(students=this, on=timezone.localdate(), channel=channel, note=note, by=by)
