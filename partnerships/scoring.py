"""From a year's values to a score, a grade, and the way to the next grade."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from partnerships.models import Criterion, Grade, Scheme

# With less of the weight known, a grade would say more of the gaps than of the partnership.
LEAST_COVERAGE = 0.5
_TINY = 1e-9


@dataclass
class Part:
    criterion: Criterion
    # All three are None where the value is missing.
    value: float | None
    points: float | None
    contribution: float | None


@dataclass
class Change:
    criterion: Criterion
    value: float
    needed: float


def points_for(criterion: Criterion, value: float) -> float:
    """0 at the scale's worse end, rising evenly to 100 at full marks."""
    way = (value - criterion.worst) / (criterion.best - criterion.worst)
    return 0.0 if way <= 0 else 100.0 if way >= 1 else 100 * way


class Score:
    """The weighted mean of the known indicators' points. A missing one counts neither way."""

    def __init__(self, scheme: Scheme, values: Mapping[str, float]) -> None:
        self.scheme, self.values = scheme, values
        self._known = [each for each in scheme.criteria if each.code in values]
        self.coverage = sum(each.share for each in self._known)
        earned = sum(points_for(each, values[each.code]) * each.share for each in self._known)
        self._exact = earned / (self.coverage or 1)
        # The grade follows the score as it is shown, so that 80.0 is never a B.
        self.total = round(self._exact + _TINY, 1) if self.coverage else None

    @property
    def grade(self) -> str:
        if self.total is None or self.coverage < LEAST_COVERAGE - _TINY:
            return ""
        if self.total >= self.scheme.a_from:
            return Grade.A.value
        return Grade.B.value if self.total >= self.scheme.b_from else Grade.C.value

    @property
    def graded_total(self) -> float | None:
        return self.total if self.grade else None

    @property
    def is_partial(self) -> bool:
        return self.coverage < 1 - _TINY

    @property
    def possible_range(self) -> tuple[float, float]:
        """Were every missing value the worst, and the best."""
        least = self._exact * self.coverage
        return round(least, 1), round(least + 100 * (1 - self.coverage), 1)

    @cached_property
    def parts(self) -> list[Part]:
        return [
            Part(each, value, points_for(each, value), self._contribution(each, value))
            if (value := self.values.get(each.code)) is not None
            else Part(each, None, None, None)
            for each in self.scheme.criteria
        ]

    @property
    def next_grade(self) -> str:
        return {"C": "B", "B": "A"}.get(self.grade, "")

    @cached_property
    def smallest_change(self) -> list[Change]:
        """The least movement, in shares of the way from no marks to full, that reaches it.

        That is to raise the weightiest indicator first, and the next only once it is full.
        """
        changes, gap = [], self._gap
        for each in sorted(self._known, key=lambda each: (-each.share, self._points(each))):
            if gap > _TINY and each.share and self._points(each) < 100:
                change = self._change(each, gap)
                changes.append(change)
                gap -= self._gain(change)
        return changes

    @cached_property
    def single_changes(self) -> list[Change]:
        """Each change of one indicator that would reach the next grade by itself."""
        changes = (
            self._change(each, self._gap) for each in self._known if each.share and self._gap
        )
        return [each for each in changes if self._gain(each) >= self._gap - _TINY]

    @property
    def _gap(self) -> float:
        cuts = {"A": self.scheme.a_from, "B": self.scheme.b_from}
        # Up to a score that can be shown.
        return (
            math.ceil(cuts[self.next_grade] * 10 - _TINY) / 10 - self._exact
            if self.next_grade
            else 0
        )

    def _points(self, criterion: Criterion) -> float:
        return points_for(criterion, self.values[criterion.code])

    def _contribution(self, criterion: Criterion, value: float) -> float:
        return points_for(criterion, value) * criterion.share / (self.coverage or 1)

    def _gain(self, change: Change) -> float:
        before, after = (
            self._contribution(change.criterion, v) for v in (change.value, change.needed)
        )
        return after - before

    def _change(self, criterion: Criterion, gap: float) -> Change:
        """To a round value that closes the gap, or else to full marks."""
        points = self._points(criterion) + gap * self.coverage / criterion.share
        span = criterion.best - criterion.worst
        step = 10.0 ** math.floor(math.log10(abs(span)) - 2)
        step = math.copysign(max(step, 1) if criterion.is_count else step, span)
        needed = math.ceil((criterion.worst + span * points / 100) / step - _TINY) * step
        if points_for(criterion, needed) >= 100:
            needed = criterion.best
        return Change(criterion, self.values[criterion.code], float(f"{needed:.12g}") + 0.0)
