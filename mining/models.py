from typing import TYPE_CHECKING, Any, ClassVar, Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from employment.models import Case
from gradcast.accounts.models import Account
from gradcast.phrase_fields import PhraseDecoder, PhraseEncoder, PhraseField
from gradcast.phrases import Phrase
from graduates.models import Student
from graduates.models.students import reach_of
from mining.options import TrainingOptions

if TYPE_CHECKING:
    from mining.studies.base import Attribute, Study

DEFAULT_STUDY = "employment"
TABLE_STUDY = "table"
DEFAULT_ALGORITHM = "corr-id3"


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
        return self if account.is_full_admin else self.exclude(study=TABLE_STUDY)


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
        return self.defer("predictor", "profile")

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
    evaluation = models.JSONField()
    sweep = models.JSONField(null=True)
    # How far expected rates missed in the backtest. See mining.learners.final_rates.
    rate_backtest = models.JSONField(null=True)
    # The shape of the training rows, and how the students to forecast differ from it.
    profile = models.JSONField()
    drift = models.JSONField(default=list, encoder=PhraseEncoder, decoder=PhraseDecoder)
    caveat = PhraseField(blank=True)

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
    def rows(self) -> int:
        return sum(self.class_counts)

    @property
    def is_tree(self) -> bool:
        return not self.make_up

    @property
    def beats_base_rate(self) -> bool:
        return bool(self.evaluation["beats_base_rate"])

    @property
    def adjustments(self) -> dict[str, float]:
        """The coefficients that were given, or that the search kept."""
        chosen = (self.sweep or self.options)["adjustments"]
        return chosen if isinstance(chosen, dict) else {}

    def load_predictor(self) -> Any:
        from mining.learners.stored import load_predictor

        return load_predictor(self.predictor)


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


class ListingQuerySet(models.QuerySet["Listing"]):
    def visible_to(self, account: Account | None) -> Self:
        return self.filter(reach_of(account))

    def counted(self) -> Self:
        return self.filter(is_counted=True)


class Listing(models.Model):
    """What lists and the dashboard filter, sort and count by, copied into one narrow row.

    At 100,000 students each join costs more than a whole page may. Only mining.listing writes it.
    """

    # `rank` is minus the risk, so that the most at risk come first, or else one of these.
    UNKNOWN, UNPLACED, SETTLED = 1.0, 2.0, 3.0

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True, related_name="+")
    number = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    search_text = models.TextField()
    cohort_id = models.PositiveSmallIntegerField(null=True, db_index=True)
    college_id = models.BigIntegerField(null=True, db_index=True)
    major_id = models.BigIntegerField(null=True)
    counsellor_id = models.BigIntegerField(null=True, db_index=True)
    is_counted = models.BooleanField()
    outcome_class_id = models.BigIntegerField(null=True)
    placed = models.BooleanField(null=True)
    size_assumed = models.BooleanField(null=True)
    failed_courses = models.PositiveIntegerField(null=True)
    predicted = models.CharField(max_length=100)
    risk = models.FloatField(null=True)
    rank = models.FloatField()
    # Not a column: it joins a student's case without going through the student.
    case = models.ForeignObject(
        Case, models.DO_NOTHING, ["student"], ["student"], related_name="+", null=True
    )

    objects = ListingQuerySet.as_manager()

    class Meta:
        # Each order has an index that answers by itself, however deep the page.
        indexes = [
            models.Index(fields=["rank", "student", "cohort_id", "is_counted", "placed", "risk"]),
            models.Index(fields=["name", "student", "cohort_id", "is_counted"]),
            models.Index(fields=["number", "student", "cohort_id", "is_counted"]),
        ]

    def __str__(self) -> str:
        return self.number


class SavedFilter(models.Model):
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "saved_filters")
    name = models.CharField(_("name"), max_length=60)
    # The name of a list's URL, and the query string that filters it.
    page = models.CharField(max_length=20)
    query = models.CharField(max_length=2000, blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["account", "page", "name"], name="one_filter_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse(self.page)}?{self.query}"
