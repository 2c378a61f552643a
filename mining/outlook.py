"""Outcomes so far and what to expect of the rest, for a whole cohort and by major and class."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Avg, Count, F, IntegerField, Q
from django.db.models.functions import Cast
from django.utils.translation import gettext

from employment.class_colours import colours_of
from employment.models import OutcomeClass
from graduates.models import Cohort, Major
from mining.learners import final_rates
from mining.models import DEFAULT_STUDY, Forecast, Listing, ListingQuerySet, TrainedModel
from mining.studies import study_named
from mining.studies.base import TargetClass
from mining.wording import Wording

# Students whose risks are this close are reckoned together.
_RISK_STEPS = 50
# Of more open students than this, a sample says which kinds of place they will find.
_SAMPLE = 1_000
# Multiplying by it scatters keys evenly, whatever the order in which students were imported.
_SCATTER, _WORD = 2_654_435_761, 2**32


@dataclass
class Outlook:
    """One group of students. A student is settled or open, never both."""

    name: str = ""
    major_id: int | None = None
    # By the primary key of their class.
    settled: Counter[int] = field(default_factory=Counter)
    surely_placed: int = 0
    is_marked: bool = True
    size_assumed: int = 0
    open: int = 0
    # Of the open students, those who have said that they are unplaced.
    reported_unplaced: int = 0
    # How many of the open students will be placed. None without a model that can tell.
    to_be_placed: float | None = None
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
        return self.surely_placed if self.is_marked else None

    @property
    def rate_so_far(self) -> float | None:
        return self.placed / self.students if self.placed is not None and self.students else None

    @property
    def rate_to_come(self) -> float:
        return self.to_be_placed / self.students if self.to_be_placed else 0

    @property
    def expected_rate(self) -> float | None:
        if self.rate_so_far is None or (self.open and self.to_be_placed is None):
            return None
        return self.rate_so_far + self.rate_to_come

    @property
    def interval(self) -> list[float] | None:
        """Nobody who is placed is taken back, and only the open students can still be."""
        rate, so_far = self.expected_rate, self.rate_so_far or 0
        if rate is None:
            return None
        half = float(final_rates.half_width(rate, self.students, self.margin))
        return [max(rate - half, so_far), min(rate + half, so_far + self.open / self.students)]


def outlook_of(listed: ListingQuerySet, wording: Wording | None) -> tuple[Outlook, list[Outlook]]:
    """The whole, and each major."""
    open_years = Cohort.objects.open().years()
    whole, majors = Outlook(), defaultdict[int | None, Outlook](Outlook)
    waiting = defaultdict[int | None, list[tuple[Outlook, int, float | None]]](list)
    groups = listed.counted().values_list(
        *("cohort_id", "major_id", "outcome_class_id", "placed", "size_assumed"),
        Cast(F("risk") * _RISK_STEPS, IntegerField()),
    )
    counts = groups.annotate(n=Count("*"), mean=Avg("risk")).order_by()
    for year, major_id, class_id, is_placed, is_assumed, _, count, risk in counts:
        is_open = class_id is None or (is_placed is False and year in open_years)
        if is_open:
            waiting[year].append((majors[major_id], count, risk))
        for group in (whole, majors[major_id]):
            if is_open:
                group.open += count
                group.reported_unplaced += count if class_id else 0
            else:
                group.settled[class_id] += count
                group.surely_placed += count if is_placed else 0
                group.size_assumed += count if is_assumed else 0
                group.is_marked &= is_placed is not None

    base_risk = wording.base_risk if wording else None
    for year, alike in waiting.items():
        if not (wording and base_risk):
            break
        chances = _chances([risk for *_, risk in alike], base_risk)
        sizes = np.array([count for _, count, _ in alike])
        # Once a cohort is closed, an unknown outcome is no sign of an unplaced student.
        pace = _pace_of(year, base_risk) if year in open_years else 0
        margin = final_rates.margin_at(pace, wording.model.rate_backtest)
        to_be_placed = (sizes * final_rates.chance_left(chances, pace)).tolist()
        for (major, *_), expected in zip(alike, to_be_placed, strict=True):
            for group in (whole, major):
                group.to_be_placed = (group.to_be_placed or 0) + expected
                group.margin = max(group.margin, margin)

    names = dict(Major.objects.values_list("pk", "name"))
    for major_id, group in majors.items():
        group.major_id, group.name = major_id, names.get(major_id or 0) or gettext("No major")
    return whole, sorted(majors.values(), key=lambda group: (group.expected_rate or 1, group.name))


def _chances(risks: list[float | None], base_risk: float) -> np.ndarray:
    # Those who have opted out count with the base rate.
    return np.array([1 - (base_risk if risk is None else risk) for risk in risks])


def _pace_of(year: int | None, base_risk: float) -> float:
    """Of the whole cohort, whoever is shown: by its own pace, no major could lag behind."""
    cohort = Listing.objects.counted().filter(cohort_id=year)
    is_open = Q(outcome_class_id=None) | Q(placed=False)
    steps = cohort.values_list(Cast(F("risk") * _RISK_STEPS, IntegerField())).annotate(
        n_placed=Count("pk", filter=Q(placed=True)),
        n_open=Count("pk", filter=is_open),
        mean=Avg("risk", filter=is_open),
    )
    groups = list(steps.order_by())
    chances = _chances([risk for *_, count, risk in groups if count], base_risk)
    sizes = np.array([count for *_, count, _ in groups if count])
    return final_rates.pace_of(chances, sizes, sum(placed for _, placed, *_ in groups))


@dataclass
class ClassOutlook:
    target: TargetClass
    colour: str
    settled: int
    expected: float

    @property
    def total(self) -> float:
        return self.settled + self.expected


def outlook_by_class(
    listed: ListingQuerySet, whole: Outlook, wording: Wording | None
) -> list[ClassOutlook]:
    """The classes in use, with the open students shared out between them."""
    keys = dict(OutcomeClass.objects.values_list("code", "pk"))
    classes = study_named().classes()
    colours = colours_of({each.code: each.adverse for each in classes})
    expected = _shared_out(listed, whole, wording) if wording and whole.open else {}
    every = (
        ClassOutlook(c, colours[c.code], whole.settled[keys[c.code]], expected.get(c.code, 0))
        for c in classes
    )
    return [each for each in every if each.total]


def _shared_out(listed: ListingQuerySet, whole: Outlook, wording: Wording) -> dict[str, float]:
    chances = _mean_chances(listed, whole.open, wording.model)
    by_class = wording.by_class(chances.tolist())
    if whole.to_be_placed is None:
        return {each.code: whole.open * chance for each, chance in by_class}
    students = {False: whole.to_be_placed, True: whole.open - whole.to_be_placed}
    of_side = {side: sum(p for c, p in by_class if c.adverse == side) for side in students}
    return {c.code: students[bool(c.adverse)] * p / of_side[bool(c.adverse)] for c, p in by_class}


def _mean_chances(listed: ListingQuerySet, waiting: int, model: TrainedModel) -> np.ndarray:
    scattered = listed.filter(rank__lte=Listing.UNKNOWN).alias(place=F("pk") * _SCATTER % _WORD)
    sample = scattered.filter(place__lt=_WORD * _SAMPLE // max(waiting, _SAMPLE))
    keys = list(sample.values_list("pk", flat=True))
    # Asked for the model too, PostgreSQL would read all of its forecasts.
    forecasts = Forecast.objects.filter(study=DEFAULT_STUDY, student__among=keys, withdrawn_at=None)
    chances = [
        each for by, each in forecasts.values_list("model", "probabilities") if by == model.pk
    ]
    return np.mean(chances, axis=0) if chances else np.array(model.class_counts) / model.rows
