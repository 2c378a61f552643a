from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

_A_CENTURY = 36_500


def _limit(label: Any, least: int, most: int, help_text: Any = "") -> Any:
    validators = [MinValueValidator(least), MaxValueValidator(most)]
    return models.PositiveIntegerField(
        label, null=True, blank=True, validators=validators, help_text=help_text
    )


class Retention(models.Model):
    """How long things are kept. An empty limit keeps them for good."""

    file_days = _limit(
        _("days to keep imported files"),
        1,
        _A_CENTURY,
        _("Their records stay, and the import can still be undone."),
    )
    student_years = _limit(
        _("years to keep students"),
        1,
        100,
        _("From the end of their cohort's year. Models can no longer learn from erased students."),
    )
    run_days = _limit(_("days to keep ended runs"), 1, _A_CENTURY)
    # An admin cannot use it to be rid of what they did last week.
    audit_days = _limit(_("days to keep audit entries"), 180, _A_CENTURY, _("At least 180."))

    class Meta:
        constraints = [models.CheckConstraint(name="one_retention", condition=models.Q(id=1))]

    def __str__(self) -> str:
        return "Retention"

    @classmethod
    def present(cls) -> "Retention":
        return cls.objects.first() or cls(id=1)
