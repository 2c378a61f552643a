from django.conf import settings
from django.db import models


class Share(models.Model):
    """A counsellor's whole caseload, open to a colleague as well."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "shares_given")
    colleague = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "shares_held")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "colleague"], name="one_share"),
            models.CheckConstraint(
                name="share_with_another", condition=~models.Q(owner=models.F("colleague"))
            ),
        ]

    def __str__(self) -> str:
        return f"{self.owner} → {self.colleague}"
