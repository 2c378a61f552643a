from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from partnerships.models.partnerships import Partnership
from partnerships.models.schemes import Scheme


class Grade(models.TextChoices):
    A = "A", "A"
    B = "B", "B"
    C = "C", "C"


class AppraisalYear(models.Model):
    """All appraisals of a year have one scheme, or they could not be ranked."""

    year = models.PositiveSmallIntegerField(_("year"), primary_key=True)
    scheme = models.ForeignKey(Scheme, models.PROTECT, "years", verbose_name=_("scheme"))
    is_closed = models.BooleanField(_("closed"), default=False)

    class Meta:
        ordering = ["-year"]
        verbose_name = _("year of appraisal")
        verbose_name_plural = _("years of appraisal")

    def __str__(self) -> str:
        return str(self.year)


class Appraisal(models.Model):
    """A partnership's values in a year. Its score follows from them: see partnerships.scoring."""

    partnership = models.ForeignKey(
        Partnership, models.CASCADE, "appraisals", verbose_name=_("partnership"), db_index=False
    )
    year = models.ForeignKey(AppraisalYear, models.PROTECT, "appraisals", verbose_name=_("year"))
    # By an indicator's code. One that is missing has no key.
    values = models.JSONField(_("values"), default=dict)
    # What Gradcast had computed when the year was closed.
    frozen = models.JSONField(default=dict)
    panel_grade = models.CharField(_("panel's grade"), max_length=1, choices=Grade, blank=True)

    class Meta:
        verbose_name = _("appraisal")
        verbose_name_plural = _("appraisals")
        constraints = [
            models.UniqueConstraint(fields=["partnership", "year"], name="one_appraisal_a_year"),
            models.CheckConstraint(
                name="panel_grade", condition=Q(panel_grade__in=["", *Grade.values])
            ),
        ]

    def __str__(self) -> str:
        return f"{self.partnership}, {self.year_id}"

    def get_absolute_url(self) -> str:
        return f"{self.partnership.get_absolute_url()}?year={self.year_id}"
