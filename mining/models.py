from typing import TYPE_CHECKING, Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from graduates.models import Student

if TYPE_CHECKING:
    from mining.learners.tree import Tree

DEFAULT_STUDY = "employment"
DEFAULT_ALGORITHM = "corr-id3"


class TrainedModelQuerySet(models.QuerySet["TrainedModel"]):
    def without_trees(self) -> Self:
        return self.defer("tree")

    def published(self, study: str = DEFAULT_STUDY) -> "TrainedModel | None":
        return self.filter(study=study, is_published=True).first()


class TrainedModel(models.Model):
    """What one training made. Only its publication ever changes."""

    study = models.CharField(max_length=40)
    algorithm = models.CharField(max_length=40)
    options = models.JSONField()
    # Each is {"key", "label", "kind", "protected", "names"}: a studies.base.Attribute.
    attributes = models.JSONField()
    # Class codes. Every list of counts or probabilities is in this order.
    classes = models.JSONField()
    class_counts = models.JSONField()
    tree = models.JSONField()
    leaves = models.PositiveIntegerField()
    # Pairs of an attribute's key and its share, largest first.
    importances = models.JSONField()
    evaluation = models.JSONField()
    notes = models.JSONField(default=list)
    caveat = models.TextField(blank=True)

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    is_published = models.BooleanField(default=False)
    published_at = models.DateTimeField(null=True, blank=True)

    objects = TrainedModelQuerySet.as_manager()

    class Meta:
        verbose_name = "model"
        constraints = [
            models.UniqueConstraint(
                fields=["study"], condition=Q(is_published=True), name="one_published_model"
            )
        ]

    def __str__(self) -> str:
        return f"Model {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])

    @property
    def rows(self) -> int:
        return sum(self.class_counts)

    @property
    def beats_base_rate(self) -> bool:
        return bool(self.evaluation["beats_base_rate"])

    @property
    def labels(self) -> dict[str, str]:
        return {attribute["key"]: attribute["label"] for attribute in self.attributes}

    def load_tree(self) -> "Tree":
        from mining.learners.tree import Tree

        return Tree.from_json(self.tree)


class Forecast(models.Model):
    """A student's latest forecast in a study. It is kept, as withdrawn, once the outcome is in."""

    student = models.ForeignKey(Student, models.CASCADE, "forecasts", db_index=False)
    study = models.CharField(max_length=40)
    model = models.ForeignKey(TrainedModel, models.PROTECT, "forecasts")
    predicted = models.CharField(max_length=100)
    probabilities = models.JSONField()
    # The chance of an adverse class. Unknown until every class is marked.
    risk = models.FloatField(null=True)
    node = models.PositiveIntegerField()
    # Evidence as data; mining.wording puts it into words.
    reasons = models.JSONField()
    inputs = models.JSONField()
    made_at = models.DateTimeField()
    withdrawn_at = models.DateTimeField(null=True)

    is_derived = True

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["student", "study"], name="one_forecast_a_study"),
            models.CheckConstraint(name="forecast_risk", condition=Q(risk__range=(0, 1))),
        ]

    def __str__(self) -> str:
        return f"{self.student}: {self.predicted}"
