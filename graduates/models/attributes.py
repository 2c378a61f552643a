from django.db import models

from graduates.models.students import Student


class AttributeKind(models.TextChoices):
    CATEGORY = "category"
    NUMBER = "number"


class AttributeUse(models.TextChoices):
    ORDINARY = "ordinary", "May feed forecasts"
    PROTECTED = "protected", "Protected: only if an admin turns it on"
    NEVER = "never", "Never: it names the student or gives the outcome away"


class ExtraAttribute(models.Model):
    """A column of the office's own. Its values are in `Student.extra`."""

    name = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=20, choices=AttributeKind, default=AttributeKind.CATEGORY)
    use = models.CharField(
        max_length=20,
        choices=AttributeUse,
        default=AttributeUse.ORDINARY,
        help_text="Guessed from the name at import. A change counts from the next training.",
    )

    class Meta:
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
