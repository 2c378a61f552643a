from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _


class Retraining(models.Model):
    """The schedule on which published models are trained again."""

    every_days = models.PositiveSmallIntegerField(
        _("days between trainings"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(3_650)],
        help_text=_("Leave empty to train only by hand."),
    )
    publishes = models.BooleanField(
        _("publish the new model if it does no worse"),
        default=False,
        help_text=_("Both are tested on the same students, from cohorts that are new to them."),
    )
    # By study, the day of its last scheduled training.
    done_on = models.JSONField(default=dict, editable=False)

    class Meta:
        constraints = [models.CheckConstraint(name="one_retraining", condition=models.Q(id=1))]

    def __str__(self) -> str:
        return "Retraining"

    @classmethod
    def present(cls) -> "Retraining":
        return cls.objects.first() or cls(id=1)
