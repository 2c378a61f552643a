"""A year's appraisal as a workbook."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from django.db.models import prefetch_related_objects
from django.http import FileResponse
from django.utils.translation import gettext, gettext_noop, pgettext

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.sheets.writing import Sheet, download
from partnerships.models import Scheme
from partnerships.results import Result, appraisals_for, ranking, results_of, scheme_of
from partnerships.wording import change_in_words, grades_in_words


def workbook_download(account: Account, year: int) -> FileResponse:
    audit(account, gettext_noop("Exported an appraisal"), str(year))
    results, scheme = ranking(account, year), scheme_of(year)
    prefetch_related_objects([each.appraisal.partnership for each in results], "college")
    earlier = results_of(appraisals_for(account).filter(year__lt=year))
    return download(
        f"partnerships-{year}",
        "xlsx",
        _ranking(results),
        _indicators(results, scheme),
        _trend(earlier + results, results),
        _scheme(scheme),
    )


def _sheet(name: str, headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> Sheet:
    return Sheet(
        name,
        headers,
        [pd.DataFrame(list(rows), columns=range(len(headers)), dtype=object)],
        width=24,
    )


def _rounded(number: float | None, times: float = 1) -> float | None:
    return None if number is None else round(number * times, 2)


def _ranking(results: list[Result]) -> Sheet:
    headers = [
        *(
            pgettext("in a ranking", "Rank"),
            gettext("Partnership"),
            gettext("College"),
            gettext("Score"),
        ),
        *(gettext("Grade"), gettext("Panel's grade"), gettext("Weight known, %")),
        gettext("Smallest change for the next grade"),
    ]
    rows = (
        [
            *(each.rank, str(each.appraisal.partnership)),
            *(
                str(each.appraisal.partnership.college or ""),
                each.score.graded_total,
                each.score.grade,
            ),
            *(each.appraisal.panel_grade, _rounded(each.score.coverage, 100)),
            "; ".join(map(change_in_words, each.score.smallest_change)),
        ]
        for each in results
    )
    return _sheet(gettext("Ranking"), headers, rows)


def _indicators(results: list[Result], scheme: Scheme) -> Sheet:
    headers = [
        *(gettext("Partnership"), gettext("Indicator"), gettext("Value"), gettext("Unit")),
        *(gettext("Points"), gettext("Contribution")),
    ]
    missing = gettext("Missing")
    words = {each.code: (str(each), str(each.shown_unit)) for each in scheme.criteria}
    rows = (
        [
            *(str(each.appraisal.partnership), words[part.criterion.code][0]),
            *(missing if part.value is None else part.value, words[part.criterion.code][1]),
            *(_rounded(part.points), _rounded(part.contribution)),
        ]
        for each in results
        for part in each.score.parts
    )
    return _sheet(gettext("Indicators"), headers, rows)


def _trend(history: list[Result], results: list[Result]) -> Sheet:
    years = sorted({each.appraisal.year_id for each in history})
    totals = {
        (r.appraisal.partnership_id, r.appraisal.year_id): r.score.graded_total for r in history
    }
    partnerships = (each.appraisal.partnership for each in results)
    rows = ([str(each), *(totals.get((each.pk, year)) for year in years)] for each in partnerships)
    return _sheet(gettext("Trend"), [gettext("Partnership"), *map(str, years)], rows)


def _scheme(scheme: Scheme) -> Sheet:
    headers = [
        *(
            pgettext("of indicators", "Group"),
            gettext("Indicator"),
            gettext("Unit"),
            gettext("Weight, %"),
        ),
        *(gettext("No marks at"), gettext("Full marks at")),
    ]
    rows = [
        [c.get_group_display(), str(c), c.shown_unit, _rounded(c.share, 100), c.worst, c.best]
        for c in scheme.criteria
    ]
    rows += [[None] * 6, [grades_in_words(scheme), *[None] * 5]]
    return _sheet(gettext("Scheme"), headers, rows)
