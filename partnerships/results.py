"""Appraisals with their scores and ranks, for pages, the API, exports and the study alike."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from gradcast.accounts.models import Account
from partnerships.computed import computed_values
from partnerships.models import Appraisal, AppraisalYear, Partnership, Scheme
from partnerships.scoring import Score


@dataclass
class Result:
    appraisal: Appraisal
    score: Score
    # Among the graded appraisals of its year that the reader can see. Equal scores share one.
    rank: int | None = None


def appraisals_for(account: Account | None) -> QuerySet[Appraisal]:
    visible = Partnership.objects.visible_to(account)
    theirs = Appraisal.objects.filter(partnership__in=visible)
    return theirs.select_related("year", "partnership__employer")


def scheme_of(year: int) -> Scheme:
    stored = AppraisalYear.objects.filter(year=year).select_related("scheme").first()
    return stored.scheme if stored else Scheme.objects.latest()


def results_of(appraisals: Iterable[Appraisal]) -> list[Result]:
    """A value that someone has entered goes before a computed one."""
    listed = list(appraisals)
    schemes = Scheme.objects.in_bulk({each.year.scheme_id for each in listed})
    computed = iter(computed_values([each for each in listed if not each.year.is_closed]))
    return [
        Result(
            each,
            Score(
                schemes[each.year.scheme_id],
                (each.frozen if each.year.is_closed else next(computed)) | each.values,
            ),
        )
        for each in listed
    ]


def ranking(account: Account | None, year: int) -> list[Result]:
    """The best first, and those without a grade last."""
    results = results_of(appraisals_for(account).filter(year=year))
    totals = sorted(each.score.total or 0 for each in results if each.score.grade)
    for each in results:
        if each.score.grade:
            each.rank = len(totals) - bisect_right(totals, each.score.total or 0) + 1
    return sorted(results, key=lambda r: (r.rank or len(results) + 1, str(r.appraisal.partnership)))
