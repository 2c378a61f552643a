"""A year's ranking, and one partnership's appraisal."""

from django.db.models import QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_full_admins, for_office
from gradcast.charts import Chart
from gradcast.paging import page_of
from graduates.models.students import of_visible_students
from partnerships.editing import set_year_closed, year_fault
from partnerships.models import AppraisalYear, Grade, Indicator, Partnership, Scheme
from partnerships.results import Result, appraisals_for, ranking, results_of, with_ranks
from partnerships.workbook import workbook_download

_STUDENTS_SHOWN = 30


def chosen_year(request: HttpRequest, years: list[int]) -> int:
    """The one in the address, or else the latest of these, or else this one."""
    asked = request.GET.get("year", "")
    if asked.isdecimal() and len(asked) == 4 and not year_fault(int(asked)):
        return int(asked)
    return max(years, default=timezone.localdate().year)


def _tabs(years: list[int], chosen: int) -> list[int]:
    """Last year and this one can always be begun."""
    this_year = timezone.localdate().year
    return sorted({*years, chosen, this_year - 1, this_year}, reverse=True)


@for_office
def partnership_list(request: HttpRequest) -> HttpResponseBase:
    account = account_of(request)
    years = list(AppraisalYear.objects.values_list("year", flat=True))
    year = chosen_year(request, years)
    if "export" in request.GET:
        return workbook_download(account, year)
    results = ranking(account, year)
    page = page_of(request, results)
    prefetch_related_objects([each.appraisal.partnership for each in page], "college")
    listed = [each.appraisal.partnership_id for each in page]
    before = results_of(appraisals_for(account).filter(year=year - 1, partnership__in=listed))
    earlier = {each.appraisal.partnership_id: each.score for each in before if each.score.grade}
    unappraised = Partnership.objects.visible_to(account).exclude(appraisals__year=year)
    context = {
        "year": year,
        "years": _tabs(years, year),
        "stored_year": AppraisalYear.objects.filter(year=year).first(),
        "latest_scheme": Scheme.objects.latest(),
        "page": page,
        "rows": [(each, earlier.get(each.appraisal.partnership_id)) for each in page],
        "counts": [(g, sum(each.score.grade == g for each in results)) for g in Grade.values],
        "unappraised": _in_order(unappraised.running_in(year)),
        "not_running": _in_order(unappraised.exclude(pk__in=unappraised.running_in(year))),
    }
    return render(request, "partnerships/list.html", context)


def _in_order(partnerships: QuerySet[Partnership]) -> QuerySet[Partnership]:
    return partnerships.select_related("employer").order_by("employer__name", "name")


@for_office
def partnership_detail(request: HttpRequest, pk: int) -> HttpResponse:
    account = account_of(request)
    partnership = get_object_or_404(Partnership.objects.visible_to(account), pk=pk)
    theirs = appraisals_for(account).filter(partnership=partnership)
    history = results_of(theirs.order_by("year_id"))
    years = [each.appraisal.year_id for each in history]
    year = chosen_year(request, years)
    shown = with_ranks(account, [each for each in history if each.appraisal.year_id == year])
    students = of_visible_students(partnership.participants.all(), account).select_related(
        "student"
    )
    result = shown[0] if shown else None
    context = {
        "partnership": partnership,
        "year": year,
        "years": _tabs(years, year),
        "result": result,
        "unscored": _unscored(result) if result else [],
        "history": history,
        "chart": Chart(
            gettext("Score over the years"),
            [(gettext("Score"), [each.score.graded_total for each in history])],
            categories=list(map(str, years)),
            marks=["lines"],
        ),
        "has_trend": sum(bool(each.score.grade) for each in history) > 1,
        "has_several_schemes": len({each.score.scheme.pk for each in history}) > 1,
        "participants": page_of(
            request, students.order_by("-student__cohort_id", "student__number"), _STUDENTS_SHOWN
        ),
        "may_edit": account.is_admin
        and Partnership.objects.editable_by(account).filter(pk=pk).exists(),
        "is_closed": AppraisalYear.objects.filter(year=year, is_closed=True).exists(),
    }
    return render(request, "partnerships/detail.html", context)


def _unscored(result: Result) -> list[tuple[Indicator, float]]:
    values = result.appraisal.values
    others = Indicator.objects.exclude(criterion__scheme=result.score.scheme)
    return [(each, values[each.code]) for each in others if each.code in values]


@require_POST
@for_full_admins
def close_year(request: HttpRequest, year: int) -> HttpResponse:
    get_object_or_404(AppraisalYear, year=year)
    set_year_closed(year=year, closed="open" not in request.POST, by=account_of(request))
    return redirect(f"{reverse('partnerships')}?year={year}")
