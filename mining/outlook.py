"""Outcomes so far and the expected outcomes of the rest, by class and major."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, FloatField, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from employment.open_outcomes import outcome_is_open
from graduates.models.students import StudentQuerySet
from mining.models import TrainedModel
from mining.studies import study_named
from mining.studies.base import TargetClass
from mining.wording import colours_of


@dataclass
class ClassOutlook:
    target: TargetClass
    colour: str
    settled: int
    expected: float

    @property
    def total(self) -> float:
        return self.settled + self.expected


@dataclass
class Outlook:
    """One group of students. A student is settled or open, never both."""

    name: str = ""
    major_id: int | None = None
    settled: Counter[str] = field(default_factory=Counter)
    expected: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    open: int = 0
    forecast: int = 0
    classes: list[ClassOutlook] = field(default_factory=list)

    @property
    def students(self) -> int:
        return self.settled.total() + self.open

    @property
    def is_marked(self) -> bool:
        return all(each.target.adverse is not None for each in self.classes)

    @property
    def rate_so_far(self) -> float | None:
        placed = sum(each.settled for each in self.classes if not each.target.adverse)
        return placed / self.students if self.is_marked and self.students else None

    @property
    def expected_rate(self) -> float | None:
        # A model that never met an unplaced graduate would promise 100%.
        can_fail = any(each.target.adverse and each.expected for each in self.classes)
        if not (self.is_marked and can_fail and self.forecast == self.open):
            return None
        return sum(each.total for each in self.classes if not each.target.adverse) / self.students


def outlook_of(
    students: StudentQuerySet, model: TrainedModel | None
) -> tuple[Outlook, list[Outlook]]:
    """The whole, and each major."""
    study, students = study_named(), students.counted()
    whole, majors = Outlook(), dict[int | None, Outlook]()

    def groups(major_id: int | None, name: str | None = None) -> tuple[Outlook, Outlook]:
        return whole, majors.setdefault(major_id, Outlook(name or "No major", major_id))

    by_major = students.values_list("major", "major__name", "summary__outcome_class__code")
    counts = by_major.annotate(all=Count("pk"), open=Count("pk", filter=outcome_is_open()))
    for major_id, name, code, count, open_count in counts.order_by():
        for group in groups(major_id, name):
            group.open += open_count
            if count > open_count:
                group.settled[code] += count - open_count

    if model:
        sums = {
            f"class_{i}": Sum(Cast(KT(f"probabilities__{i}"), FloatField()))
            for i in range(len(model.classes))
        }
        forecasts = study.current_forecasts(students).filter(model=model)
        totals = forecasts.values_list("student__major").annotate(count=Count("pk"), **sums)
        for major_id, count, *expected in totals.order_by():
            for group in groups(major_id):
                group.forecast += count
                for code, share in zip(model.classes, expected, strict=True):
                    group.expected[code] += share

    classes = study.classes()
    colours = colours_of(classes)
    in_use = [each for each in classes if whole.settled[each.code] or whole.expected[each.code]]
    for group in [whole, *majors.values()]:
        group.classes = [
            ClassOutlook(
                each, colours[each.code], group.settled[each.code], group.expected[each.code]
            )
            for each in in_use
        ]
    return whole, sorted(majors.values(), key=lambda group: (group.expected_rate or 1, group.name))
