"""What a study declares. Training, evaluation, storage and the viewers do the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils.translation import gettext

from gradcast.accounts.models import Account
from gradcast.errors import RefusalError
from gradcast.importing.cell_types import CellType
from gradcast.phrase_fields import phrase_of
from gradcast.phrases import Phrase
from graduates.models import Student
from graduates.models.students import StudentQuerySet, of_visible_students
from mining.models import DEFAULT_ALGORITHM, Forecast
from mining.options import TrainingOptions

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Attribute:
    key: str
    label: str
    kind: str = "category"
    protected: bool = False
    # For a link, such as the major: pairs of an ID and its name at training. A later renaming
    # must not make the value one that the model has never seen.
    names: Sequence[tuple[int, str]] = ()
    # A category's common values in training, to choose from in a what-if.
    values: Sequence[str] = ()


@dataclass(frozen=True)
class TargetClass:
    code: str
    name: str
    # Whether it is the outcome to warn of. None until the office has said.
    adverse: bool | None = None


@dataclass
class StudyTable:
    """Rows with a known target. Categories are text and numbers floats; cells may be missing."""

    attributes: list[Attribute]
    frame: pd.DataFrame
    labels: pd.Series
    cohorts: pd.Series | None = None
    # Columns by which errors are audited. The model does not see them.
    groups: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    # A weakness of the rows, to be said wherever the model's forecasts are shown.
    caveat: str = ""
    # Rows with the same value here are too alike for one to test a model of the other.
    together: pd.Series | None = None
    # The labels were computed from the attributes, so that no accuracy would mean anything.
    is_formula: bool = False


class Study:
    """A population, a target and attributes."""

    name: ClassVar[str]
    label: ClassVar["StrOrPromise"]
    forecasts_students: ClassVar[bool] = False
    fewest_rows: ClassVar[int] = 20
    default_algorithm: ClassVar[str] = DEFAULT_ALGORITHM
    # The name of a page of its own, to which a finished training leads.
    page: ClassVar[str] = ""
    # For cross-validation. None leaves it to the table's size.
    folds: ClassVar[int | None] = None
    # For sentences: "41 of 52 earlier graduates", "3 were not placed".
    subjects: ClassVar["StrOrPromise"]
    adverse_words: ClassVar["StrOrPromise"] = ""
    risk_words: ClassVar["StrOrPromise"] = ""
    how_to_get_targets: ClassVar["StrOrPromise"]
    how_to_get_attributes: ClassVar["StrOrPromise"]

    def __init__(self, options: TrainingOptions) -> None:
        self.options = options

    @property
    def unit(self) -> str:
        return gettext("students") if self.forecasts_students else str(self.subjects)

    @property
    def title(self) -> str:
        """Its label, as it is stored in a run's title."""
        return self.label if isinstance(self.label, str) else phrase_of(self.label)

    def built_in_labels(self) -> dict[str, str]:
        """By key, the labels of the product's own attributes, whatever a model has stored."""
        return {}

    def shown_value(self, key: str, value: str) -> str:
        """A category in the reader's language, if it is one of the product's own."""
        return value

    def shown_group(self, column: str, value: str) -> tuple[str, str]:
        """A column of `StudyTable.groups` and one of its values, in the reader's language."""
        return column, value

    def is_known_beforehand(self, attribute: Attribute) -> bool:
        """If so it cannot give the target away, however well it fits."""
        return False

    def key_to_add(self, name: str) -> str:
        """The key of an attribute that is used only when someone names it."""
        raise RefusalError(Phrase("This study cannot add “%(name)s”.", name=name))

    def attributes(self) -> list[Attribute]:
        """Every attribute that a model may use, the protected ones included."""
        raise NotImplementedError

    def classes(self) -> list[TargetClass]:
        """In the order in which people see them."""
        raise NotImplementedError

    def stages(self) -> list["Study"]:
        """A study that judges students as of some point trains a model for each, in order."""
        return [self]

    def as_of(self, stage: int) -> "Study":
        return self

    def stage_of(self, students: list[int], attributes: Sequence[Attribute]) -> pd.Series:
        """The stage that judges each student, or None where the attributes cannot yet."""
        return pd.Series(0, students)

    def training_table(self, attributes: Sequence[Attribute]) -> StudyTable:
        raise NotImplementedError

    def awaiting_forecast(self) -> StudentQuerySet:
        """The students whose target is still open."""
        return Student.objects.none()

    def waiting_values(self, attributes: Sequence[Attribute]) -> pd.DataFrame:
        if not self.forecasts_students:
            return pd.DataFrame(columns=[each.key for each in attributes])
        return self.values(self.awaiting_forecast(), attributes)

    def values(self, students: StudentQuerySet, attributes: Sequence[Attribute]) -> pd.DataFrame:
        """The students' attributes, indexed by primary key."""
        raise NotImplementedError

    def withheld(self, attributes: Sequence[Attribute]) -> list[Attribute]:
        """Those of a model's attributes that the office has barred since it was trained."""
        allowed = {each.key: each for each in self.attributes()}
        return [
            each
            for each in attributes
            if each.key not in allowed or (allowed[each.key].protected and not each.protected)
        ]

    def backtest_rates(self, table: StudyTable, held_out: pd.DataFrame) -> dict[str, Any] | None:
        """How well held-out chances, a column for each class, foretold each group's final rate."""
        return None

    def findings(self, table: StudyTable, held_out: pd.DataFrame) -> dict[str, Any]:
        """What else to keep of a training, given held-out chances with a column for each class."""
        return {}

    def weights(self) -> Mapping[str, float]:
        """For a learner that takes them, by attribute."""
        return self.options.weights

    def completed(self, given: Mapping[str, object]) -> Mapping[str, object]:
        """Typed values, with any others that follow from them."""
        return given

    def cell_type(self, attribute: Attribute) -> CellType | None:
        """How a value typed for this attribute is read, where it has spellings of its own."""
        return None

    def current_forecasts(self, account: Account | None = None) -> QuerySet[Forecast]:
        # A cohort can close by the calendar alone, with no write to withdraw its forecasts.
        current = self._unwithdrawn().filter(still_waiting__isnull=False)
        return of_visible_students(current, account)

    def lapsed_forecasts(self) -> QuerySet[Forecast]:
        return self._unwithdrawn().filter(still_waiting__isnull=True)

    def _unwithdrawn(self) -> QuerySet[Any]:
        # A look-up for each row that is read: EXISTS would join all students, even for one page.
        waiting = self.awaiting_forecast().filter(pk=OuterRef("student")).values("pk")[:1]
        forecasts = Forecast.objects.filter(study=self.name, withdrawn_at=None)
        return forecasts.alias(still_waiting=Subquery(waiting))


def as_category(value: object) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.15g}" if isinstance(value, float) else str(value) or None
