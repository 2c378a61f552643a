import re
from collections.abc import Callable
from functools import cache

from django.db import models
from django.db.models import Q
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from gradcast.spelling import split_aliases
from graduates.models.students import Named, Student

MOST_POINTS = 1000


class Competition(Named):
    type = models.CharField(_("type"), max_length=200, blank=True)

    students_path = "awards__competition"

    class Meta(Named.Meta):
        verbose_name = _("competition")
        verbose_name_plural = _("competitions")


class Award(models.Model):
    student = models.ForeignKey(Student, models.CASCADE, "awards", verbose_name=_("student"))
    competition = models.ForeignKey(
        Competition, models.PROTECT, "awards", verbose_name=_("competition")
    )
    level = models.CharField(
        _("level and rank"),
        max_length=200,
        blank=True,
        help_text=_("Such as “national first prize”."),
    )
    points = models.FloatField(
        _("points"), null=True, blank=True, help_text=_("Leave empty to follow the award weights.")
    )
    awarded_on = models.DateField(_("awarded on"), null=True, blank=True)

    students_path = "awards"

    class Meta:
        verbose_name = _("award")
        verbose_name_plural = _("awards")
        constraints = [
            models.UniqueConstraint(
                fields=["student", "competition", "awarded_on"], name="one_award_a_date"
            ),
            models.UniqueConstraint(
                fields=["student", "competition"],
                condition=Q(awarded_on=None),
                name="one_undated_award",
                violation_error_message=_("This student already has an undated award there."),
            ),
            models.CheckConstraint(
                name="award_points",
                condition=Q(points__range=(0, MOST_POINTS)),
                violation_error_message=format_lazy(
                    _("Points run from 0 to {most_points}."), most_points=MOST_POINTS
                ),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.competition}, {self.student}"


class AwardWeight(models.Model):
    """An award's points are its level's weight times its rank's."""

    class Part(models.TextChoices):
        LEVEL = "level", _("Level")
        RANK = "rank", _("Rank")

    part = models.CharField(_("part"), max_length=10, choices=Part)
    name = models.CharField(_("name"), max_length=100, unique=True)
    aliases = models.TextField(
        _("aliases"), blank=True, help_text=_("Other words for it, separated by commas.")
    )
    weight = models.FloatField(_("weight"))

    class Meta:
        verbose_name = _("award weight")
        verbose_name_plural = _("award weights")
        ordering = ["part", "-weight"]
        constraints = [
            models.CheckConstraint(
                name="award_weight",
                condition=Q(weight__gte=0),
                violation_error_message=_("A weight cannot be negative."),
            )
        ]

    def __str__(self) -> str:
        return self.name

    def is_named_in(self, text: str) -> bool:
        words = "|".join(map(re.escape, [self.name, *split_aliases(self.aliases)]))
        return bool(re.search(rf"(?<![a-z])({words})(?![a-z])", text, re.IGNORECASE))

    @classmethod
    def scale(cls) -> Callable[[str], float]:
        """A function from an award's level and rank, in words, to its points."""
        weights = list(cls.objects.all())

        @cache
        def points(text: str) -> float:
            product = 1.0
            for part in cls.Part:
                of_part = [each for each in weights if each.part == part]
                named = [each.weight for each in of_part if each.is_named_in(text)]
                # A national contest's provincial round is provincial; unknown is the lowest.
                product *= min(named or [each.weight for each in of_part] or [1])
            return product

        return points
