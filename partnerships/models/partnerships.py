from typing import Self

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from employment.models import Employer
from gradcast.accounts.models import Account
from graduates.models import College, Student


class PartnershipKind(models.TextChoices):
    INTERNSHIP = "internship", _("Internships")
    COURSE = "course", _("Joint course")
    LAB = "lab", _("Joint lab")
    RESEARCH = "research", _("Joint research")
    SPONSORED_CLASS = "sponsored_class", _("Sponsored class")
    OTHER = "other", _("Other")


class PartnershipQuerySet(models.QuerySet["Partnership"]):
    def visible_to(self, account: Account | None) -> Self:
        """One without a college is the whole university's, and everyone may read it."""
        if account and account.limited_at:
            return self.filter(Q(college=None) | Q(college__in=account.college_ids))
        return self

    def editable_by(self, account: Account | None) -> Self:
        if account and account.limited_at:
            return self.filter(college__in=account.college_ids)
        return self

    def running_in(self, year: int) -> Self:
        return self.exclude(starts_on__year__gt=year).exclude(ends_on__year__lt=year)


class Partnership(models.Model):
    employer = models.ForeignKey(
        Employer, models.PROTECT, "partnerships", verbose_name=_("employer"), db_index=False
    )
    name = models.CharField(
        _("name"),
        max_length=200,
        blank=True,
        help_text=_("Needed only where the employer has several partnerships."),
    )
    kind = models.CharField(_("kind"), max_length=20, choices=PartnershipKind, blank=True)
    college = models.ForeignKey(
        College, models.PROTECT, "partnerships", verbose_name=_("college"), null=True, blank=True
    )
    starts_on = models.DateField(_("start date"), null=True, blank=True)
    ends_on = models.DateField(_("end date"), null=True, blank=True)
    our_contact = models.CharField(_("in charge at the university"), max_length=200, blank=True)
    their_contact = models.CharField(_("in charge at the employer"), max_length=200, blank=True)

    objects = PartnershipQuerySet.as_manager()

    class Meta:
        verbose_name = _("partnership")
        verbose_name_plural = _("partnerships")
        constraints = [
            models.UniqueConstraint(fields=["employer", "name"], name="one_partnership_a_name"),
            models.CheckConstraint(
                name="partnership_dates",
                condition=Q(starts_on__lte=F("ends_on")),
                violation_error_message=_("It cannot end before it starts."),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.employer}: {self.name}" if self.name else str(self.employer)

    def get_absolute_url(self) -> str:
        return reverse("partnership", args=[self.pk])

    def make_way(self, employer: Employer) -> None:
        """Its employer is being merged into one with a namesake. Each keeps its appraisals."""
        self.name = f"{self.name[:150]} ({self.employer.name[:30]}, {self.pk})".strip()
        self.employer = employer
        self.save()


class Participant(models.Model):
    partnership = models.ForeignKey(
        Partnership, models.CASCADE, "participants", verbose_name=_("partnership"), db_index=False
    )
    student = models.ForeignKey(Student, models.CASCADE, "participations")

    class Meta:
        verbose_name = _("part in a partnership")
        verbose_name_plural = _("parts in partnerships")
        constraints = [
            models.UniqueConstraint(fields=["partnership", "student"], name="one_participation")
        ]

    def __str__(self) -> str:
        return f"{self.partnership}: {self.student}"
