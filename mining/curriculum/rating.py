"""The paper's cleaning of outcomes, and its rating of each as good or moderate."""

import re
from collections.abc import Callable
from operator import itemgetter

import pandas as pd

from gradcast.frames import each_distinct, read_frame
from gradcast.spelling import split_aliases
from graduates.models.students import StudentQuerySet
from mining.models import CityTier, SalaryLimits

STATE_OWNED, FURTHER_STUDY = "State-owned", "Further study or abroad"
_ENOUGH_SALARIES = 5


def rated(students: StudentQuerySet) -> tuple[pd.DataFrame, dict[str, int]]:
    """Each graduate's facts and `good`, by primary key, and the counts of what was cleaned.

    `good` is None for those who are left out.
    """
    rows = read_frame(
        students.order_by("number"),
        *("pk", "major", "cohort"),
        placed="summary__placed",
        code="summary__outcome_class__code",
        **{name: f"summary__outcome__{name}" for name in ("city", "job_title", "monthly_salary")},
    ).set_index("pk")
    limits = SalaryLimits.objects.get()
    salary = rows.pop("monthly_salary").astype(float)
    # Those who study on have no job to rate.
    studies_on = rows["code"] == FURTHER_STUDY
    has_job = rows["placed"].eq(True) & ~studies_on
    is_impossible = has_job & salary.notna() & ~salary.between(limits.lowest, limits.highest)
    salary = salary.where(has_job & ~is_impossible)

    area = each_distinct(rows["city"].fillna(""), _area_finder())
    city, needed = (each_distinct(area, itemgetter(i)) for i in (0, 1))
    is_paid = has_job & ~is_impossible
    usual = _usual(salary[is_paid], city.where(city != "")).fillna(_usual(salary[is_paid], needed))
    filled = salary.fillna(usual).where(has_job)
    good = (has_job & (rows["code"] == STATE_OWNED)) | (filled >= needed.astype(float))
    is_left_out = studies_on | is_impossible | rows["placed"].isna()
    cleaning = {
        "salaries_filled": int((salary.isna() & filled.notna() & ~is_impossible).sum()),
        "without_salary": int((is_paid & filled.isna()).sum()),
        "impossible_salaries": int(is_impossible.sum()),
        "further_study": int(studies_on.sum()),
    }
    return rows.assign(salary=salary, good=good.astype(object).mask(is_left_out, None)), cleaning


def _usual(salary: pd.Series, area: pd.Series) -> pd.Series:
    """The area's mean, unless a few salaries would stand in for many."""
    known, everyone, mean = (
        salary.groupby(area).transform(way) for way in ("count", "size", "mean")
    )
    return mean.where((known >= _ENOUGH_SALARIES) | (2 * known >= everyone))


def _area_finder() -> Callable[[str], tuple[str, float]]:
    """From a city as it was reported, such as 北京市海淀区, to its name and its good salary."""
    tiers = list(CityTier.objects.all())
    salaries = {
        city.casefold(): tier.good_salary
        for tier in tiers[::-1]
        for city in split_aliases(tier.cities)
    }
    lowest = tiers[-1].good_salary if tiers else float("inf")
    named = re.compile(f"(?<![a-z])({'|'.join(map(re.escape, salaries)) or '$^'})(?![a-z])")

    def area(text: str) -> tuple[str, float]:
        found = named.search(text.casefold().replace("’", "'"))
        return (found[1], salaries[found[1]]) if found and found[1] else (text.casefold(), lowest)

    return area
