"""What training and comparing leave behind."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from gradcast.accounts.models import Account
from gradcast.phrase_fields import PhraseDecoder, PhraseEncoder, PhraseField
from gradcast.phrases import Phrase
from graduates.models import Student
from mining.options import TrainingOptions

if TYPE_CHECKING:
    from mining.studies.base import Attribute, Study

DEFAULT_STUDY = "employment"
TABLE_STUDY = "table"
GRADUATION_STUDY = "graduation"
CURRICULUM_STUDY = "curriculum"
DEFAULT_ALGORITHM = "corr-id3"
_CURVES = ("roc", "pr", "calibration")


def headline_of(evaluation: dict[str, Any]) -> dict[str, Any]:
    headline = {name: figure for name, figure in evaluation.items() if name != "groups"}
    if "per_class" in headline:
        headline["per_class"] = [
            {name: figure for name, figure in each.items() if name not in _CURVES}
            for each in headline["per_class"]
        ]
    return headline


class UploadedTable(models.Model):
    """A file to mine, encrypted: it may hold anything."""

    file_name = models.CharField(_("file name"), max_length=255)
    content = models.BinaryField(_("content"))
    sheet = models.CharField(_("sheet"), max_length=100, blank=True)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, verbose_name=_("owner"), null=True, blank=True
    )
    created_at = models.DateTimeField(_("created at"), auto_now_add=True)

    class Meta:
        verbose_name = _("uploaded table")
        verbose_name_plural = _("uploaded tables")

    def __str__(self) -> str:
        return self.file_name


class StudyResultQuerySet(models.QuerySet[Any]):
    def visible_to(self, account: Account) -> Self:
        if account.is_full_admin:
            return self
        shared = self.exclude(study=TABLE_STUDY)
        if account.reaches_everyone:
            return shared
        # A major's curriculum is shown only to those who have students in it.
        reached = Student.objects.visible_to(account).exclude(major=None).values_list("major")
        in_reach = Q(options__major__in=[major for (major,) in reached.distinct()])
        return shared.filter(~Q(study=CURRICULUM_STUDY) | Q(options__major=None) | in_reach)


class StudyResult(models.Model):
    """What is kept of the table behind a model or a comparison."""

    url_name: ClassVar[str]
    title_template: ClassVar[str]

    study = models.CharField(max_length=40)
    options = models.JSONField()
    # What was learnt from an uploaded table holds its values, and is deleted with it.
    table = models.ForeignKey(UploadedTable, models.CASCADE, null=True, blank=True)
    attributes = models.JSONField(encoder=PhraseEncoder, decoder=PhraseDecoder)
    notes = models.JSONField(default=list, encoder=PhraseEncoder, decoder=PhraseDecoder)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse(self.url_name, args=[self.pk])

    @property
    def title(self) -> str:
        return Phrase(self.title_template, number=self.pk)

    @property
    def is_of_a_table(self) -> bool:
        return self.study == TABLE_STUDY

    @property
    def labels(self) -> dict[str, str]:
        built_in = self.load_study().built_in_labels()
        return {each["key"]: built_in.get(each["key"], each["label"]) for each in self.attributes}

    def load_study(self) -> "Study":
        from mining.studies import study_named

        return study_named(self.study, TrainingOptions(**self.options))

    def load_attributes(self) -> "list[Attribute]":
        from mining.studies.base import Attribute

        labels = self.labels
        return [Attribute(**each | {"label": labels[each["key"]]}) for each in self.attributes]


class Comparison(StudyResult):
    rows = models.PositiveIntegerField()
    # As mining.learners.comparison gives them.
    results = models.JSONField()

    url_name = "comparison"
    title_template = gettext_noop("Comparison %(number)s")

    objects = StudyResultQuerySet.as_manager()


class TrainedModelQuerySet(StudyResultQuerySet):
    def light(self) -> Self:
        return self.defer("predictor", "profile", "rate_backtest", "evaluation")

    def published(self, study: str = DEFAULT_STUDY) -> "TrainedModel | None":
        return self.filter(study=study, is_published=True).first()


class TrainedModel(StudyResult):
    """What one training made. Only its publication and `drift` ever change."""

    algorithm = models.CharField(max_length=40)
    # Class codes. Every list of counts or probabilities is in this order.
    classes = models.JSONField()
    class_counts = models.JSONField()
    # A tree, or an ensemble, whose make-up is then described.
    predictor = models.JSONField()
    make_up = PhraseField(blank=True)
    leaves = models.PositiveIntegerField()
    # Pairs of an attribute's key and its share, largest first.
    importances = models.JSONField()
    # Empty for a tree that only restates a formula.
    evaluation = models.JSONField()
    # The same without its curves and groups, which are nearly all of its size.
    headline = models.JSONField(default=dict)
    findings = models.JSONField(default=dict)
    sweep = models.JSONField(null=True)
    # How far expected rates missed in the backtest. See mining.learners.final_rates.
    rate_backtest = models.JSONField(null=True)
    # The shape of the training rows, and how the students to forecast differ from it.
    profile = models.JSONField()
    drift = models.JSONField(default=list, encoder=PhraseEncoder, decoder=PhraseDecoder)
    caveat = PhraseField(blank=True)

    # A study with stages trains a model for each. The last leads the others: only it is listed
    # and published, and they forecast along with it.
    lead = models.ForeignKey("self", models.CASCADE, "earlier_stages", null=True)

    is_published = models.BooleanField(default=False)
    published_at = models.DateTimeField(null=True, blank=True)

    url_name = "model"
    title_template = gettext_noop("Model %(number)s")

    objects = TrainedModelQuerySet.as_manager()

    class Meta:
        verbose_name = _("model")
        verbose_name_plural = _("models")
        constraints = [
            models.UniqueConstraint(
                fields=["study"], condition=Q(is_published=True), name="one_published_model"
            )
        ]

    @property
    def is_weak(self) -> bool:
        """Tested, and found no better than the base rate."""
        return bool(self.headline) and not self.beats_base_rate

    @property
    def stage(self) -> int:
        return int(self.options.get("term", 0))

    def family(self) -> "TrainedModelQuerySet":
        """The models of all stages of its training, in order."""
        lead = self.lead_id or self.pk
        return TrainedModel.objects.filter(Q(pk=lead) | Q(lead=lead)).order_by("options__term")

    def by_term(self) -> list[dict[str, Any]]:
        """Held-out figures for each stage of its training. Empty for a study without stages."""
        stages = self.family().values_list("pk", "options__term", "headline") if self.stage else []
        return [
            {"term": term, "model": pk, "auc": figures["per_class"][0]["auc"] or 0.5}
            | {name: figures[name] for name in ("rows", "accuracy", "log_loss", "beats_base_rate")}
            | {"base_accuracy": figures["base_rate"]["accuracy"]}
            for pk, term, figures in stages
        ]

    @property
    def rows(self) -> int:
        return sum(self.class_counts)

    @property
    def is_tree(self) -> bool:
        return not self.make_up

    @property
    def beats_base_rate(self) -> bool:
        return bool(self.headline.get("beats_base_rate"))

    @property
    def adjustments(self) -> dict[str, float]:
        """The coefficients that were given, or that the search kept."""
        chosen = (self.sweep or self.options)["adjustments"]
        return chosen if isinstance(chosen, dict) else {}

    def load_predictor(self) -> Any:
        from mining.learners.stored import load_predictor

        return load_predictor(self.predictor)
