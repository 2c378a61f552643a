from math import inf
from typing import TYPE_CHECKING, Any

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import F, Q
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employment.models.codes import OutcomeClass
from employment.models.outcomes import Outcome
from graduates.models import Student

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Band(models.TextChoices):
    EXCELLENT = "excellent", _("Excellent")
    GOOD = "good", _("Good")
    FAIR = "fair", _("Fair")


class Ability(models.TextChoices):
    STRONG = "strong", _("Strong")
    MODERATE = "moderate", _("Moderate")
    WEAK = "weak", _("Weak")


# Each of the summary's bands, and the number that it is cut from.
NUMBER_BEHIND = {
    "professional_grade": "professional_score",
    "basic_grade": "basic_score",
    "practical_grade": "practical_score",
    "competition_ability": "competition_points",
}


class SummaryRules(models.Model):
    class AttemptRule(models.TextChoices):
        BEST = "best", _("Best")
        LATEST = "latest", _("Latest")
        FIRST = "first", _("First")

    attempt_rule = models.CharField(
        _("attempt that counts"), max_length=10, choices=AttemptRule, default=AttemptRule.BEST
    )
    by_credit = models.BooleanField(_("weigh averages by credit"), default=True)
    pass_mark = models.FloatField(_("pass mark"), default=60)
    good_from = models.FloatField(_("good from score"), default=70)
    excellent_from = models.FloatField(_("excellent from score"), default=85)
    moderate_from = models.FloatField(_("moderate from competition points"), default=1)
    strong_from = models.FloatField(_("strong from competition points"), default=4)
    usual_years = models.FloatField(
        _("programme length in years, where a student has none"),
        default=4,
        validators=[MinValueValidator(0.5), MaxValueValidator(10)],
    )
    grace_months = models.PositiveSmallIntegerField(
        _("months after the programme's end that still count as on time"),
        default=4,
        validators=[MaxValueValidator(24)],
    )

    class Meta:
        verbose_name = _("grade bands and rules")
        verbose_name_plural = _("grade bands and rules")
        constraints = [
            models.CheckConstraint(name="one_set_of_rules", condition=Q(id=1)),
            models.CheckConstraint(
                name="bands_in_order",
                condition=Q(excellent_from__gt=F("good_from"), strong_from__gt=F("moderate_from")),
                violation_error_message=_(
                    "Excellent must be above good, and strong above moderate."
                ),
            ),
        ]

    def __str__(self) -> str:
        return gettext("Grade bands and rules")

    def for_averages(self) -> dict[str, Any]:
        """The arguments of the functions in courses.averages."""
        return {name: getattr(self, name) for name in ("attempt_rule", "by_credit", "pass_mark")}

    def band_of(self, band: str, number: float) -> str:
        return next(name for name, cut in self.cuts(band) if number >= cut)

    def cuts(self, band: str) -> list[tuple[str, float]]:
        """Each value of one of the summary's bands, best first, with the number that reaches it."""
        if band == "competition_ability":
            return list(
                zip(Ability.values, [self.strong_from, self.moderate_from, -inf], strict=True)
            )
        return list(zip(Band.values, [self.excellent_from, self.good_from, -inf], strict=True))


def _word_or_number(
    label: "StrOrPromise", words: type[models.TextChoices]
) -> "models.CharField[str, str]":
    advice = format_lazy(_("A number, or one of: {words}."), words=", ".join(words.values))
    pattern = rf"^({'|'.join(words.values)}|\d+(\.\d+)?)$"
    return models.CharField(
        label,
        max_length=20,
        blank=True,
        help_text=advice,
        validators=[RegexValidator(pattern, advice)],
    )


class GivenSummary(models.Model):
    """What a summary file said. It counts where the student has no records to derive it from."""

    student = models.OneToOneField(
        Student, models.CASCADE, verbose_name=_("student"), primary_key=True, related_name="given"
    )
    professional_grade = _word_or_number(_("professional grade"), Band)
    basic_grade = _word_or_number(_("basic grade"), Band)
    practical_grade = _word_or_number(_("practical grade"), Band)
    competition_ability = _word_or_number(_("competition ability"), Ability)

    students_path = "given"

    class Meta:
        verbose_name = _("imported summary")
        verbose_name_plural = _("imported summaries")

    def __str__(self) -> str:
        return str(self.student)


class Summary(models.Model):
    """A student's records in one row. Only employment.summarising writes it."""

    student = models.OneToOneField(
        Student, models.CASCADE, verbose_name=_("student"), primary_key=True
    )
    professional_score = models.FloatField(_("professional score"), null=True)
    basic_score = models.FloatField(_("basic score"), null=True)
    practical_score = models.FloatField(_("practical score"), null=True)
    overall_score = models.FloatField(_("overall score"), null=True)
    failed_courses = models.PositiveIntegerField(_("failed courses"), null=True)
    competition_points = models.FloatField(_("competition points"), null=True)
    professional_grade = models.CharField(
        _("professional grade"), max_length=20, choices=Band, blank=True
    )
    basic_grade = models.CharField(_("basic grade"), max_length=20, choices=Band, blank=True)
    practical_grade = models.CharField(
        _("practical grade"), max_length=20, choices=Band, blank=True
    )
    competition_ability = models.CharField(
        _("competition ability"), max_length=20, choices=Ability, blank=True
    )
    outcome = models.ForeignKey(Outcome, models.SET_NULL, verbose_name=_("outcome"), null=True)
    outcome_class = models.ForeignKey(
        OutcomeClass, models.SET_NULL, verbose_name=_("outcome class"), null=True
    )
    degree_due_on = models.DateField(_("last day to graduate on time"), null=True)
    # The class's own mark, so that lists need no join.
    placed = models.BooleanField(_("placed"), null=True)
    size_assumed = models.BooleanField(_("size assumed"), null=True)

    is_derived = True

    class Meta:
        verbose_name = _("summary")
        verbose_name_plural = _("summaries")

    def __str__(self) -> str:
        return str(self.student)
