from typing import Any

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from graduates.models import Student
from mining.models.results import TrainedModel


class BaseForecast(models.Model):
    study = models.CharField(_("study"), max_length=40)
    predicted = models.CharField(_("predicted"), max_length=100)
    probabilities = models.JSONField(_("probabilities"))
    # The chance of an adverse class. Unknown until every class is marked.
    risk = models.FloatField(_("risk"), null=True)
    # Where the student stops in a tree.
    node = models.PositiveIntegerField(_("node"), null=True)
    # Evidence as data; mining.wording puts it into words.
    reasons = models.JSONField(_("reasons"))
    inputs = models.JSONField(_("inputs"))
    made_at = models.DateTimeField(_("made at"))

    is_derived = True

    class Meta:
        abstract = True


class Forecast(BaseForecast):
    """A student's latest forecast in a study. It is kept, as withdrawn, once the outcome is in."""

    student = models.ForeignKey(
        Student, models.CASCADE, "forecasts", verbose_name=_("student"), db_index=False
    )
    model = models.ForeignKey(TrainedModel, models.PROTECT, "forecasts", verbose_name=_("model"))
    withdrawn_at = models.DateTimeField(_("withdrawn at"), null=True)

    class Meta:
        verbose_name = _("forecast")
        verbose_name_plural = _("forecasts")
        constraints = [
            models.UniqueConstraint(fields=["student", "study"], name="one_forecast_a_study"),
            models.CheckConstraint(name="forecast_risk", condition=Q(risk__range=(0, 1))),
        ]

    def __str__(self) -> str:
        return f"{self.student}: {self.predicted}"

    def in_words(self) -> dict[str, Any]:
        """For the student's own copy of their data."""
        from mining.wording import Wording

        wording = Wording(self.model)
        if not self.predicted:
            return {}
        chances = {each.name: p for each, p in wording.by_class(self.probabilities)}
        return {
            gettext("probabilities"): chances,
            gettext("reasons"): [r.text for r in wording.reasons(self)],
        }


class ReplacedForecast(BaseForecast):
    """The forecasts that the latest publishing replaced, for clients who were halfway through."""

    student = models.ForeignKey(Student, models.CASCADE, "+")
    model = models.ForeignKey(TrainedModel, models.CASCADE, "+", db_index=False)

    def __str__(self) -> str:
        return f"{self.student}: {self.predicted}"
