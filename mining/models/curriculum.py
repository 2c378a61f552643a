from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from graduates.models import Major
from mining.models.results import TrainedModel


class CityTier(models.Model):
    name = models.CharField(_("name"), max_length=100, unique=True)
    good_salary = models.FloatField(
        _("monthly salary from which an outcome is good"), validators=[MinValueValidator(0)]
    )
    cities = models.TextField(
        _("cities"),
        blank=True,
        help_text=_(
            "Between commas. A city that no tier names is in the one of the lowest salary."
        ),
    )

    class Meta:
        ordering = ["-good_salary"]
        verbose_name = _("city tier")
        verbose_name_plural = _("city tiers")

    def __str__(self) -> str:
        return self.name


class SalaryLimits(models.Model):
    """Outside these a salary is impossible, and curriculum advice leaves the graduate out."""

    lowest = models.FloatField(_("lowest possible monthly salary"), default=500)
    highest = models.FloatField(_("highest possible monthly salary"), default=200_000)

    class Meta:
        verbose_name = _("possible salaries")
        verbose_name_plural = _("possible salaries")
        constraints = [
            models.CheckConstraint(name="one_pair_of_limits", condition=Q(id=1)),
            models.CheckConstraint(
                name="limits_in_order",
                condition=Q(lowest__lt=F("highest")),
                violation_error_message=_("The lowest must be below the highest."),
            ),
        ]

    def __str__(self) -> str:
        return gettext("Possible salaries")


class Advice(models.Model):
    """One analysis of a major's curriculum, or of all students' where `major` is null."""

    major = models.ForeignKey(Major, models.CASCADE, "advice", null=True)
    on_means = models.ForeignKey(TrainedModel, models.CASCADE, "+")
    # Null where every graduate has the same letters.
    on_letters = models.ForeignKey(TrainedModel, models.CASCADE, "+", null=True)
    # Counts only, as mining.curriculum.analysing makes them.
    findings = models.JSONField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    is_derived = True

    def __str__(self) -> str:
        return str(self.major or gettext("All majors"))

    def get_absolute_url(self) -> str:
        return reverse("advice", args=[self.pk])
