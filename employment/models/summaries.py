from math import inf

from django.core.validators import RegexValidator
from django.db import models
from django.db.models import F, Q

from employment.models.codes import OutcomeClass
from employment.models.outcomes import Outcome
from graduates.models import Student


class Band(models.TextChoices):
    EXCELLENT = "excellent"
    GOOD = "good"
    FAIR = "fair"


class Ability(models.TextChoices):
    STRONG = "strong"
    MODERATE = "moderate"
    WEAK = "weak"


# Each of the summary's bands, and the number that it is cut from.
NUMBER_BEHIND = {
    "professional_grade": "professional_score",
    "basic_grade": "basic_score",
    "practical_grade": "practical_score",
    "competition_ability": "competition_points",
}


class SummaryRules(models.Model):
    class AttemptRule(models.TextChoices):
        BEST = "best"
        LATEST = "latest"
        FIRST = "first"

    attempt_rule = models.CharField(
        "attempt that counts", max_length=10, choices=AttemptRule, default=AttemptRule.BEST
    )
    by_credit = models.BooleanField("weigh averages by credit", default=True)
    pass_mark = models.FloatField(default=60)
    good_from = models.FloatField("good from score", default=70)
    excellent_from = models.FloatField("excellent from score", default=85)
    moderate_from = models.FloatField("moderate from competition points", default=1)
    strong_from = models.FloatField("strong from competition points", default=4)

    class Meta:
        verbose_name = verbose_name_plural = "grade bands and rules"
        constraints = [
            models.CheckConstraint(name="one_set_of_rules", condition=Q(id=1)),
            models.CheckConstraint(
                name="bands_in_order",
                condition=Q(excellent_from__gt=F("good_from"), strong_from__gt=F("moderate_from")),
                violation_error_message="Excellent must be above good, and strong above moderate.",
            ),
        ]

    def __str__(self) -> str:
        return "Grade bands and rules"

    def band_of(self, band: str, number: float) -> str:
        return next(name for name, cut in self.cuts(band) if number >= cut)

    def cuts(self, band: str) -> list[tuple[str, float]]:
        """Each value of one of the summary's bands, best first, with the number that reaches it."""
        if band == "competition_ability":
            return list(
                zip(Ability.values, [self.strong_from, self.moderate_from, -inf], strict=True)
            )
        return list(zip(Band.values, [self.excellent_from, self.good_from, -inf], strict=True))


def _word_or_number(words: type[models.TextChoices]) -> "models.CharField[str, str]":
    advice = f"A number, or one of: {', '.join(words.values)}."
    pattern = rf"^({'|'.join(words.values)}|\d+(\.\d+)?)$"
    return models.CharField(
        max_length=20, blank=True, help_text=advice, validators=[RegexValidator(pattern, advice)]
    )


class GivenSummary(models.Model):
    """What a summary file said. It counts where the student has no records to derive it from."""

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True, related_name="given")
    professional_grade = _word_or_number(Band)
    basic_grade = _word_or_number(Band)
    practical_grade = _word_or_number(Band)
    competition_ability = _word_or_number(Ability)

    students_path = "given"

    class Meta:
        verbose_name = "imported summary"
        verbose_name_plural = "imported summaries"

    def __str__(self) -> str:
        return str(self.student)


class Summary(models.Model):
    """A student's records in one row. Only employment.summarising writes it."""

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True)
    professional_score = models.FloatField(null=True)
    basic_score = models.FloatField(null=True)
    practical_score = models.FloatField(null=True)
    overall_score = models.FloatField(null=True)
    failed_courses = models.PositiveIntegerField(null=True)
    competition_points = models.FloatField(null=True)
    professional_grade = models.CharField(max_length=20, choices=Band, blank=True)
    basic_grade = models.CharField(max_length=20, choices=Band, blank=True)
    practical_grade = models.CharField(max_length=20, choices=Band, blank=True)
    competition_ability = models.CharField(max_length=20, choices=Ability, blank=True)
    outcome = models.ForeignKey(Outcome, models.SET_NULL, null=True)
    outcome_class = models.ForeignKey(OutcomeClass, models.SET_NULL, null=True)
    # The class's own mark, so that lists need no join.
    placed = models.BooleanField(null=True)

    is_derived = True

    class Meta:
        verbose_name_plural = "summaries"

    def __str__(self) -> str:
        return str(self.student)
