from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from graduates.models.students import Student


class AttributeKind(models.TextChoices):
    CATEGORY = "category", _("Category")
    NUMBER = "number", _("Number")


class AttributeUse(models.TextChoices):
    ORDINARY = gettext_noop("ordinary"), _("May feed forecasts")
    PROTECTED = gettext_noop("protected"), _("Protected: only if an admin turns it on")
    NEVER = gettext_noop("never"), _("Never: it names the student or gives the outcome away")


class ExtraAttribute(models.Model):
    """A column of the office's own. Its values are in `Student.extra`."""

    name = models.CharField(_("name"), max_length=200, unique=True)
    kind = models.CharField(
        _("kind"), max_length=20, choices=AttributeKind, default=AttributeKind.CATEGORY
    )
    use = models.CharField(
        _("use"),
        max_length=20,
        choices=AttributeUse,
        default=AttributeUse.ORDINARY,
        help_text=_("Guessed from the name at import. A change counts from the next training."),
    )

    class Meta:
        verbose_name = _("extra attribute")
        verbose_name_plural = _("extra attributes")
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                name="attribute_kind_and_use",
                condition=models.Q(kind__in=AttributeKind.values, use__in=AttributeUse.values),
            )
        ]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def used_among(cls, ids: list[int]) -> list[int]:
        """Those that some student has a value of. No foreign key says so."""
        attributes = cls.objects.filter(pk__among=ids)
        return [a.pk for a in attributes if Student.objects.filter(extra__has_key=a.name).exists()]
