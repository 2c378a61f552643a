"""The recommendation that a student is closest to meeting."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from courses.plans import whose_plans
from graduates.models import Student
from mining.curriculum.findings import described
from mining.models import Advice
from mining.studies.curriculum import scores_of


@dataclass
class Gap:
    name: str
    threshold: float
    # None before the student has a grade in the group.
    score: float | None

    @property
    def needed(self) -> float | None:
        return None if self.score is None else round(max(self.threshold - self.score, 0), 2)


def advice_of(student: Student) -> Advice | None:
    """The latest for their major, or failing that for all students."""
    if student.opted_out:
        return None
    latest = Advice.objects.select_related("major").order_by("pk")
    advice = latest.filter(major=student.major_id).last() or latest.filter(major=None).last()
    return advice if advice and advice.findings["recommendations"] else None


def nearest(student: Student, advice: Advice) -> tuple[dict[str, Any], list[Gap]]:
    """The fewest groups not yet begun, then the fewest points to gain, then the best rate."""
    means = scores_of(whose_plans([student.pk])).means.iloc[0]

    def gaps(recommendation: dict[str, Any]) -> list[Gap]:
        scores = (means.get(each["group"]) for each in recommendation["thresholds"])
        return [
            Gap(each["name"], each["score"], None if pd.isna(score) else float(score))
            for each, score in zip(recommendation["thresholds"], scores, strict=True)
        ]

    def distance(pair: tuple[dict[str, Any], list[Gap]]) -> tuple[float, ...]:
        needed = [each.needed for each in pair[1]]
        return needed.count(None), sum(filter(None, needed)), -pair[0]["good_rate"]

    return min(((each, gaps(each)) for each in described(advice)["recommendations"]), key=distance)
