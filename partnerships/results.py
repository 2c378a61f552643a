"""Appraisals with their scores and ranks, for pages, the API, exports and the study alike."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from gradcast.accounts.models import Account
from partnerships.computed import Case, computed_values
from partnerships.models import Appraisal, AppraisalYear, Partnership, Scheme
from partnerships.scoring import Score

_SCORED_FROM = ["year", "partnership", "partnership__employer", "values", "frozen"]


@dataclass
class Result:
    appraisal: Appraisal
    score: Score
    # Among the graded appraisals of its year that the reader can see. Equal scores share one.
    rank: int | None = None
    out_of: int = 0


def appraisals_for(account: Account | None) -> QuerySet[Appraisal]:
    visible = Partnership.objects.visible_to(account)
    theirs = Appraisal.objects.filter(partnership__in=visible)
    return theirs.select_related("partnership__employer")


def scheme_of(year: int) -> Scheme:
    stored = AppraisalYear.objects.filter(year=year).select_related("scheme").first()
    return stored.scheme if stored else Scheme.objects.latest()


def results_of(appraisals: Iterable[Appraisal]) -> list[Result]:
    listed = list(appraisals)
    rows = [
        (a.year_id, a.partnership_id, a.partnership.employer_id, a.values, a.frozen) for a in listed
    ]
    return list(map(Result, listed, _scores(rows)))


def _scores(rows: Sequence[Any]) -> list[Score]:
    """For rows of _SCORED_FROM. A value that someone has entered goes before a computed one."""
    years = AppraisalYear.objects.in_bulk({row[0] for row in rows})
    schemes = Scheme.objects.in_bulk({each.scheme_id for each in years.values()})
    computed = iter(
        computed_values([Case(*row[:3]) for row in rows if not years[row[0]].is_closed])
    )
    return [
        Score(
            schemes[years[year].scheme_id],
            (frozen if years[year].is_closed else next(computed)) | values,
        )
        for year, _, _, values, frozen in rows
    ]


def ranking(account: Account | None, year: int) -> list[Result]:
    """The best first, and those without a grade last."""
    results = results_of(appraisals_for(account).filter(year=year))
    _rank(results, [each.score for each in results])
    return sorted(results, key=lambda r: (r.rank or len(results) + 1, str(r.appraisal.partnership)))


def with_ranks(account: Account | None, results: list[Result]) -> list[Result]:
    """For a few results. The rest of their years are scored without being loaded as records."""
    years = {each.appraisal.year_id for each in results if each.score.grade}
    rivals = list(appraisals_for(account).filter(year__in=years).values_list(*_SCORED_FROM))
    scores = _scores(rivals)
    for year in years:
        of_the_year = [score for row, score in zip(rivals, scores, strict=True) if row[0] == year]
        _rank([each for each in results if each.appraisal.year_id == year], of_the_year)
    return results


def _rank(results: list[Result], of_the_year: list[Score]) -> None:
    totals = sorted(each.total or 0 for each in of_the_year if each.grade)
    for each in results:
        if each.score.grade:
            each.rank = len(totals) - bisect_right(totals, each.score.total or 0) + 1
            each.out_of = len(totals)
