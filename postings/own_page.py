"""What a student does through their own link."""

from copy import copy
from datetime import timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from courses.models import Grade
from employment.actions import RecordOutcome
from employment.models import Outcome, Source, Submission
from gradcast.audit import audit, the_student
from graduates.models import Award, Student
from graduates.personal_data import personal_data
from graduates.roster_changes import set_opted_out
from postings.models import JobMark, Link, Posting, Search, Wishes
from postings.surveys import note_in_surveys

_SEARCHES_KEPT, _REPORTS_IN_A_DAY = 20, 10


def note_opened(link: Link) -> None:
    now = timezone.now()
    if not link.opened_at or now - link.opened_at > timedelta(hours=1):
        Link.objects.filter(pk=link.pk).update(opened_at=now)
    note_in_surveys(link.student, "opened_on")


@transaction.atomic
def remember_search(student: Student, words: str) -> None:
    if not student.opted_out:
        student.searches.filter(words__iexact=words).delete()
        student.searches.create(words=words)
        older = student.searches.order_by("-pk").values_list("pk", flat=True)[_SEARCHES_KEPT:]
        Search.objects.filter(pk__in=list(older)).delete()


@transaction.atomic
def react(student: Student, posting: Posting, reaction: str) -> None:
    """An empty reaction takes the last one back."""
    told = {"reaction": reaction, "reacted_at": timezone.now()}
    JobMark.objects.update_or_create(told, student=student, posting=posting)
    student.job_marks.filter(reaction="", sent_at=None).delete()


def own_data(student: Student) -> dict[str, Any]:
    """A link proves less than a visit does, so forecasts and the office's notes stay out."""
    audit(the_student(), gettext_noop("Exported a student's data"), students=[student.number])
    whole = dict.fromkeys([Grade, Award, Outcome, Wishes, JobMark, Search], Q())
    details = copy(student)
    details.extra = {}  # The office's own columns may hold anything, its opinions included.
    details.id_card = ""  # With the birth date and origin, its last digits give the whole number.
    data = personal_data(details, whole | {Submission: Q(source=Source.STUDENT)})
    # The office may have written it. The student's own is among their submissions.
    for outcome in data[str(Outcome._meta.verbose_name_plural)]:
        outcome.pop(str(Outcome._meta.get_field("feedback").verbose_name), None)
    return data


class WishesForm(forms.ModelForm):
    class Meta:
        model = Wishes
        fields = ["work", "cities", "lowest_salary"]


class ChoicesForm(forms.Form):
    opted_out = forms.BooleanField(
        label=_("Do not use my records for forecasts or personal recommendations"), required=False
    )
    declines_mail = forms.BooleanField(
        label=_("Send me no jobs or reminders by email"), required=False
    )

    def __init__(self, data: Any, student: Student) -> None:
        declines = Wishes.objects.filter(student=student, wants_mail=False).exists()
        super().__init__(data, initial={"opted_out": student.opted_out, "declines_mail": declines})
        self.student = student

    def save(self) -> None:
        told = self.cleaned_data
        if "declines_mail" in self.changed_data:
            wanted = {"wants_mail": not told["declines_mail"]}
            Wishes.objects.update_or_create(wanted, student=self.student)
        if "opted_out" in self.changed_data:
            set_opted_out(student=self.student, opted_out=told["opted_out"], by=the_student())


class OwnOutcome(RecordOutcome):
    def __init__(self, data: Any, student: Student) -> None:
        super().__init__(data, Student.objects.filter(pk=student.pk), the_student(), student)
        self.fields["told"].label = gettext("Where you stand")
        self.fields["feedback"].label = gettext("What helped in your studies, or was missing?")

    def _start_from(self, earlier: Submission | None) -> None:
        """What a counsellor submitted, and what an admin said to it, is between those two."""
        super()._start_from(earlier if earlier and earlier.source == Source.STUDENT else None)

    def clean(self) -> None:
        since = timezone.now() - timedelta(days=1)
        lately = self.student.submissions.filter(source=Source.STUDENT, submitted_at__gte=since)
        if lately.count() >= _REPORTS_IN_A_DAY:
            raise ValidationError(gettext("That is enough reports for a day. Try again tomorrow."))
        super().clean()

    @transaction.atomic
    def apply(self) -> str:
        super().apply()
        note_in_surveys(self.student, "answered_on")
        return gettext("Thank you. The career office will check it.")
