"""What is measured, and how it is weighed."""

from functools import cached_property

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from partnerships.default_names import shown_name

# No scale goes beyond this, on either side of zero.
LARGEST_VALUE = 1e12
MOST_INDICATORS = 500


class Group(models.TextChoices):
    PEOPLE = "people", _("People")
    FINANCE = "finance", _("Finance")
    MATERIALS = "materials", _("Materials")


class Direction(models.TextChoices):
    HIGHER = "higher", _("More is better")
    LOWER = "lower", _("Less is better")


def figure(number: float) -> str:
    return f"{round(number, 4):,.15g}"


class Indicator(models.Model):
    """Its values are kept whether or not a scheme weighs it."""

    # Values and exports know it by this, whatever it is renamed to.
    code = models.CharField(_("code"), max_length=200, unique=True, editable=False)
    name = models.CharField(_("name"), max_length=200, unique=True)
    aliases = models.TextField(
        _("aliases"), blank=True, help_text=_("Other words for it, separated by commas.")
    )

    class Meta:
        ordering = ["pk"]
        verbose_name = _("indicator")
        verbose_name_plural = _("indicators")

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        return shown_name(self.name)

    def clean(self) -> None:
        from partnerships.indicators import IndicatorNames

        if IndicatorNames().named(self.name) not in (None, self):
            raise ValidationError(gettext("“%(name)s” is there twice.") % {"name": self.name})

    @classmethod
    def used_among(cls, ids: list[int]) -> list[int]:
        from partnerships.models.appraisals import Appraisal

        used = {
            code for each in Appraisal.objects.values_list("values", flat=True) for code in each
        }
        return [each.pk for each in cls.objects.filter(pk__among=ids) if each.code in used]


class Scheme(models.Model):
    """Never changed once it is stored. An edit makes a new one, and the latest is in use."""

    # In percent, by Group.
    group_weights = models.JSONField()
    a_from = models.FloatField(_("grade A from"))
    b_from = models.FloatField(_("grade B from"))
    # Null for the one that Gradcast comes with.
    made_at = models.DateTimeField(null=True)

    class Meta:
        get_latest_by = "pk"
        constraints = [
            models.CheckConstraint(
                name="grades_in_order",
                condition=Q(b_from__gt=0, a_from__gt=F("b_from"), a_from__lte=100),
            )
        ]

    def __str__(self) -> str:
        return gettext("Scheme %(number)s") % {"number": self.pk}

    @cached_property
    def criteria(self) -> "list[Criterion]":
        """Group by group."""
        stored = self.criterion_set.select_related("indicator").order_by("pk")
        return sorted(stored, key=lambda each: Group.values.index(each.group))


class Criterion(models.Model):
    """An indicator as one scheme scores it."""

    scheme = models.ForeignKey(Scheme, models.CASCADE, db_index=False)
    indicator = models.ForeignKey(Indicator, models.PROTECT)
    group = models.CharField(pgettext_lazy("of indicators", "group"), max_length=10, choices=Group)
    # In percent of its group.
    weight = models.FloatField(_("weight"))
    unit = models.CharField(_("unit"), max_length=30, blank=True)
    direction = models.CharField(
        _("direction"), max_length=10, choices=Direction, default=Direction.HIGHER
    )
    lowest = models.FloatField(_("scale from"), default=0)
    highest = models.FloatField(_("scale to"))
    # Where it is null, only the scale's better end earns full marks.
    full_at = models.FloatField(_("full marks at"), null=True, blank=True)
    is_count = models.BooleanField(_("whole numbers"), default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["scheme", "indicator"], name="one_criterion"),
            models.CheckConstraint(
                name="criterion_scale", condition=Q(lowest__lt=F("highest"), weight__gte=0)
            ),
        ]

    def __str__(self) -> str:
        return self.indicator.label

    @cached_property
    def code(self) -> str:
        return self.indicator.code

    @property
    def shown_unit(self) -> str:
        return shown_name(self.unit)

    @cached_property
    def share(self) -> float:
        """Its part of the whole score, from 0 to 1."""
        return float(self.scheme.group_weights[self.group] * self.weight / 10_000)

    @cached_property
    def worst(self) -> float:
        return self.lowest if self.direction == Direction.HIGHER else self.highest

    @cached_property
    def best(self) -> float:
        end = self.highest if self.direction == Direction.HIGHER else self.lowest
        return end if self.full_at is None else self.full_at

    def off_the_scale(self, value: float) -> str:
        """What is wrong with a value, if anything."""
        if self.lowest <= value <= self.highest:
            return ""
        return gettext(
            "%(value)s is off the scale of “%(name)s”, which is %(low)s to %(high)s."
        ) % {
            "value": figure(value),
            "name": self,
            "low": figure(self.lowest),
            "high": figure(self.highest),
        }
