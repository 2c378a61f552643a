"""What a student has said, searched for and been sent."""

import re

from django.core.validators import MaxValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from graduates.models import Student
from postings.models.postings import Posting

LONGEST_SEARCH = 200
MOST_WISHES = 10


def split_wishes(text: str) -> list[str]:
    return [each.strip() for each in re.split("[,，、;；\n]", text) if each.strip()][:MOST_WISHES]


class Wishes(models.Model):
    student = models.OneToOneField(Student, models.CASCADE, primary_key=True)
    work = models.CharField(
        _("kinds of work"),
        max_length=500,
        blank=True,
        help_text=_("Jobs, fields or skills, between commas."),
    )
    cities = models.CharField(
        _("cities"), max_length=500, blank=True, help_text=_("Between commas.")
    )
    lowest_salary = models.PositiveIntegerField(
        _("lowest monthly salary"), null=True, blank=True, validators=[MaxValueValidator(10**8)]
    )
    wants_mail = models.BooleanField(_("send me jobs and reminders by email"), default=True)

    class Meta:
        verbose_name = _("wishes")
        verbose_name_plural = _("wishes")

    def __str__(self) -> str:
        return str(self.student)

    def absorb(self, other: "Wishes") -> None:
        self.wants_mail &= other.wants_mail
        self.save()


class Reaction(models.TextChoices):
    SAVED = "saved", _("Saved")
    DISMISSED = "dismissed", _("Dismissed")


class JobMark(models.Model):
    """That a posting was sent to a student, and what they made of it."""

    student = models.ForeignKey(Student, models.CASCADE, "job_marks", db_index=False)
    posting = models.ForeignKey(Posting, models.CASCADE, "marks", verbose_name=_("job posting"))
    sent_at = models.DateTimeField(_("sent"), null=True)
    reaction = models.CharField(_("reaction"), max_length=10, choices=Reaction, blank=True)
    reacted_at = models.DateTimeField(_("time"), null=True)

    class Meta:
        verbose_name = _("sent, saved or dismissed job")
        verbose_name_plural = _("sent, saved and dismissed jobs")
        constraints = [models.UniqueConstraint(fields=["student", "posting"], name="one_job_mark")]

    def __str__(self) -> str:
        return str(self.posting)


class Search(models.Model):
    student = models.ForeignKey(Student, models.CASCADE, "searches")
    words = models.CharField(_("words"), max_length=LONGEST_SEARCH)
    at = models.DateTimeField(_("time"), auto_now_add=True)

    class Meta:
        verbose_name = _("search")
        verbose_name_plural = _("searches")

    def __str__(self) -> str:
        return self.words
