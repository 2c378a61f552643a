"""Outcomes so far and the expected outcomes of the rest, by class and major."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from django.db.models import Avg, Count, F, FloatField, IntegerField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils.translation import gettext

from employment.class_colours import colours_of
from graduates.models import Cohort, Major
from graduates.models.students import StudentQuerySet
from mining.learners import final_rates
from mining.models import TrainedModel
from mining.studies import study_named
from mining.studies.base import TargetClass

# Students whose risks are this close are reckoned together.
_RISK_STEPS = 100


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
    # Of the open students, those who have said that they are unplaced.
    reported_unplaced: int = 0
    classes: list[ClassOutlook] = field(default_factory=list)
    # How far the final rate may lie from the expected one for reasons other than chance.
    margin: float = 0

    @property
    def students(self) -> int:
        return self.settled.total() + self.open

    @property
    def known(self) -> int:
        return self.settled.total() + self.reported_unplaced

    @property
    def placed(self) -> int | None:
        if any(each.target.adverse is None for each in self.classes):
            return None
        return sum(each.settled for each in self.classes if not each.target.adverse)

    @property
    def rate_so_far(self) -> float | None:
        return self.placed / self.students if self.placed is not None and self.students else None

    @property
    def expected_rate(self) -> float | None:
        # A model that never met an unplaced graduate would promise 100%.
        can_fail = any(each.target.adverse and each.expected for each in self.classes)
        if self.placed is None or not can_fail:
            return None if self.open else self.rate_so_far
        return sum(each.total for each in self.classes if not each.target.adverse) / self.students

    @property
    def has_expected(self) -> bool:
        return any(each.expected for each in self.classes)

    @property
    def rate_to_come(self) -> float:
        return self.expected_rate - (self.rate_so_far or 0) if self.expected_rate else 0

    @property
    def interval(self) -> list[float] | None:
        """Nobody who is placed is taken back, and only the open students can still be."""
        rate, so_far = self.expected_rate, self.rate_so_far or 0
        if rate is None:
            return None
        half = float(final_rates.half_width(rate, self.students, self.margin))
        return [max(rate - half, so_far), min(rate + half, so_far + self.open / self.students)]


class _Alike(NamedTuple):
    """Open students of one cohort and major, with about the same chances."""

    major_id: int | None
    students: int
    chances: np.ndarray


def outlook_of(
    students: StudentQuerySet, model: TrainedModel | None
) -> tuple[Outlook, list[Outlook]]:
    """The whole, and each major."""
    students, classes = students.counted(), study_named().classes()
    open_years = Cohort.objects.open().years()
    majors: defaultdict[int | None, Outlook] = defaultdict(Outlook)
    whole, placed, waiting = Outlook(), Counter[int | None](), Counter[tuple[int | None, ...]]()

    groups = students.values_list(
        "cohort", "major", "summary__outcome_class__code", "summary__placed"
    )
    for year, major_id, code, is_placed, count in groups.annotate(n=Count("*")).order_by():
        is_open = code is None or (is_placed is False and year in open_years)
        placed[year] += count if is_placed else 0
        waiting[year, major_id] += count if is_open else 0
        for group in (whole, majors[major_id]):
            group.open += count if is_open else 0
            group.reported_unplaced += count if is_open and code else 0
            group.settled[code] += 0 if is_open else count

    if model and whole.open:
        adverse = {each.code for each in classes if each.adverse}
        is_place = np.array([code not in adverse for code in model.classes])
        for year, alike in _alike_by_cohort(students, model, waiting).items():
            # Once a cohort is closed, an unknown outcome is no sign of an unplaced student.
            pace = _pace(alike, is_place, placed[year]) if year in open_years and adverse else 0
            for each in alike:
                left = each.chances * np.where(is_place, 1 - pace, 1)
                for group in (whole, majors[each.major_id]):
                    group.margin = max(
                        group.margin, final_rates.margin_at(pace, model.rate_backtest)
                    )
                    for code, chance in zip(
                        model.classes, (left / left.sum()).tolist(), strict=True
                    ):
                        group.expected[code] += each.students * chance

    names = dict(
        Major.objects.filter(pk__among=list(filter(None, majors))).values_list("pk", "name")
    )
    colours = colours_of({each.code: each.adverse for each in classes})
    in_use = [each for each in classes if whole.settled[each.code] or whole.expected[each.code]]
    for major_id, group in majors.items():
        group.major_id, group.name = major_id, names.get(major_id or 0) or gettext("No major")
    for group in [whole, *majors.values()]:
        group.classes = [
            ClassOutlook(c, colours[c.code], group.settled[c.code], group.expected[c.code])
            for c in in_use
        ]
    return whole, sorted(majors.values(), key=lambda group: (group.expected_rate or 1, group.name))


def _alike_by_cohort(
    students: StudentQuerySet, model: TrainedModel, waiting: Counter[tuple[int | None, ...]]
) -> dict[int | None, list[_Alike]]:
    means = {
        f"class_{i}": Avg(Cast(KT(f"probabilities__{i}"), FloatField()))
        for i in range(len(model.classes))
    }
    forecasts = study_named().current_forecasts(students).filter(model=model)
    step = Cast(F("risk") * _RISK_STEPS, IntegerField())
    groups = forecasts.values_list("student__cohort", "student__major", step)
    alike, unforecast = defaultdict(list), waiting.copy()
    for year, major_id, _, count, *chances in groups.annotate(n=Count("*"), **means).order_by():
        alike[year].append(_Alike(major_id, count, np.array(chances)))
        unforecast[year, major_id] -= count
    # Those who have opted out count with the base rate.
    for (year, major_id), count in (+unforecast).items():
        alike[year].append(_Alike(major_id, count, np.array(model.class_counts) / model.rows))
    return alike


def _pace(alike: list[_Alike], is_place: np.ndarray, placed: int) -> float:
    chances = np.array([each.chances for each in alike])[:, is_place].sum(axis=1)
    return final_rates.pace_of(chances, np.array([each.students for each in alike]), placed)
