"""The editable tables that turn a reported outcome into a forecast class."""

from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from employment.default_names import shown_name
from gradcast.spelling import split_aliases


class Coded(models.Model):
    code = models.CharField(
        _("code"),
        max_length=100,
        unique=True,
        help_text=_("Used in files and the API. It never changes."),
    )
    name = models.CharField(_("name"), max_length=200)
    aliases = models.TextField(
        _("aliases"), blank=True, help_text=_("Other spellings in files, between commas.")
    )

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
        _("counts as placed"),
        null=True,
        blank=True,
        help_text=_("Risk and rates need this choice."),
    )
    position = models.PositiveSmallIntegerField(
        _("position"), default=100, help_text=_("Its place in lists.")
    )

    class Meta:
        ordering = ["position", "pk"]
        verbose_name = _("outcome class")
        verbose_name_plural = _("outcome classes")


class Destination(Coded):
    parent = models.ForeignKey(
        "self",
        models.PROTECT,
        verbose_name=_("parent"),
        null=True,
        blank=True,
        help_text=_("For a three-digit sub-code."),
    )
    outcome_class = models.ForeignKey(
        OutcomeClass,
        models.PROTECT,
        verbose_name=_("outcome class"),
        null=True,
        blank=True,
        help_text=_("If empty, the parent decides, and failing that the employer."),
    )
    not_seeking = models.BooleanField(
        _("not seeking"), default=False, help_text=_("Left out of the NACE career outcomes rate.")
    )

    class Meta(Coded.Meta):
        verbose_name = _("destination")
        verbose_name_plural = _("destinations")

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
        verbose_name=_("outcome class"),
        null=True,
        blank=True,
        help_text=_("If empty, the employer's size decides."),
    )

    class Meta(Coded.Meta):
        verbose_name = _("employer type")
        verbose_name_plural = _("employer types")


class EmployerSize(Coded):
    outcome_class = models.ForeignKey(OutcomeClass, models.PROTECT, verbose_name=_("outcome class"))
    assumed = models.BooleanField(
        _("assumed"), default=False, editable=False
    )  # Where none is reported.

    class Meta(Coded.Meta):
        verbose_name = _("employer size")
        verbose_name_plural = _("employer sizes")
        constraints = [
            models.UniqueConstraint(
                fields=["assumed"],
                condition=models.Q(assumed=True),
                name="one_assumed_size",
            )
        ]
