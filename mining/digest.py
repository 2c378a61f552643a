"""Monday's digest. It has counts and a link, and no student's name: email is not private."""

from datetime import date, timedelta

from django.conf import settings
from django.db.models import Count, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation

from employment import counselling, review
from gradcast.accounts.models import Account
from gradcast.mailing import Send, mailer
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.queue import Job
from graduates.cohort_choice import EVERYONE, in_cohort
from graduates.models import Cohort, Student
from graduates.models.students import of_visible_students
from mining.models import Listing
from mining.student_filters import end_of_week, long_uncontacted, needs_help


def _unsent(today: date) -> QuerySet[Account]:
    readers = Account.objects.counselling().filter(wants_digest=True).exclude(email="")
    return readers.exclude(digest_sent_on__gte=today - timedelta(days=today.weekday()))


def due_digests(today: date) -> list[Job]:
    is_due = settings.SENDS_MAIL and _unsent(today).exists()
    return [Job("mining.digest.send_digests", Phrase("Send the weekly digest"))] * is_due


def send_digests(work: Work) -> None:
    today = timezone.localdate()
    accounts = list(_unsent(today))
    for done, account in enumerate(accounts):
        work.report(done / len(accounts), Phrase("Sending"))
        with translation.override(account.language or settings.LANGUAGE_CODE), mailer() as send:
            _send(account, send)
        # At once, so that another attempt sends nobody a second copy.
        Account.objects.filter(pk=account.pk).update(digest_sent_on=today)
    with work.committing():
        work.result = {}


def _send(account: Account, send: Send) -> None:
    cohorts = Cohort.objects.filter(pk__in=Student.objects.visible_to(account).values("cohort"))
    listed = Listing.objects.visible_to(account).filter(
        in_cohort(str(cohorts.graduating() or EVERYONE))
    )
    due = counselling.steps_due_by(end_of_week())
    counts = listed.filter(needs_help()).aggregate(
        open=Count("pk"), uncontacted=Count("pk", filter=long_uncontacted())
    ) | {
        "due": of_visible_students(due, account).count(),
        "returned": of_visible_students(review.to_answer(), account).count(),
        "waiting": review.waiting_for(account).count() if account.is_admin else 0,
    }
    if any(counts.values()):
        link = settings.SITE_URL and settings.SITE_URL + reverse("week")
        body = render_to_string("mining/digest.txt", counts | {"link": link})
        send(account.email, translation.gettext("Your week in Gradcast"), body)
