"""The editable tables that turn a reported outcome into a forecast class."""

from typing import Any

from django.db import models

from employment.default_names import shown_name
from gradcast.spelling import split_aliases


class Coded(models.Model):
    code = models.CharField(
        max_length=100, unique=True, help_text="Used in files and the API. It never changes."
    )
    name = models.CharField(max_length=200)
    aliases = models.TextField(blank=True, help_text="Other spellings in files, between commas.")

    class Meta:
        abstract = True
        ordering = ["code"]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        return shown_name(self.name or self.code)

    @property
    def spellings(self) -> list[str]:
        return [self.name, self.code, *split_aliases(self.aliases)]


class OutcomeClass(Coded):
    placed = models.BooleanField(
        "counts as placed", null=True, blank=True, help_text="Risk and rates need this choice."
    )
    position = models.PositiveSmallIntegerField(default=100, help_text="Its place in lists.")

    class Meta:
        ordering = ["position", "pk"]
        verbose_name_plural = "outcome classes"


class Destination(Coded):
    parent = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, help_text="For a three-digit sub-code."
    )
    outcome_class = models.ForeignKey(
        OutcomeClass,
        models.PROTECT,
        null=True,
        blank=True,
        help_text="If empty, the parent decides, and failing that the employer.",
    )
    not_seeking = models.BooleanField(
        default=False, help_text="Left out of the NACE career outcomes rate."
    )

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.parent is None and len(self.code) == 3:
            self.parent = Destination.objects.filter(code=self.code[:2]).first()
        super().save(*args, **kwargs)

    @property
    def implied_class(self) -> OutcomeClass | None:
        return self.outcome_class or (self.parent.outcome_class if self.parent else None)


class EmployerType(Coded):
    outcome_class = models.ForeignKey(
        OutcomeClass,
        models.PROTECT,
        null=True,
        blank=True,
        help_text="If empty, the employer's size decides.",
    )


class EmployerSize(Coded):
    outcome_class = models.ForeignKey(OutcomeClass, models.PROTECT)
    assumed = models.BooleanField(default=False, editable=False)  # Where none is reported.

    class Meta(Coded.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["assumed"],
                condition=models.Q(assumed=True),
                name="one_assumed_size",
            )
        ]
