from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from employment.models import Outcome
from gradcast.accounts.access import account_of, for_full_admins, for_office
from gradcast.charts import Chart
from gradcast.forms import keys_in
from gradcast.runs.views import follow
from graduates.models import Major, Student
from graduates.models.students import of_visible_students
from mining.curriculum.findings import advice_for, analysing_job, described, majors_for
from mining.curriculum.nearest import advice_of, nearest
from mining.curriculum.plan_changes import PlanChanges

_FEEDBACK_SHOWN = 12


@for_office
def major_list(request: HttpRequest) -> HttpResponse:
    account = account_of(request)
    newest = advice_for(account).values("major").annotate(latest=Max("pk")).values("latest")
    latest = {each.major_id: each for each in advice_for(account).filter(pk__in=newest)}
    majors = list(majors_for(account))
    rows = [(each, latest.get(each.pk if each else None)) for each in [*majors, None]]
    return render(request, "curriculum/majors.html", {"rows": rows, "majors": majors})


@require_POST
@for_full_admins
def analyse(request: HttpRequest) -> HttpResponse:
    keys = keys_in(request.POST.getlist("major"))
    major = get_object_or_404(Major, pk=keys[0]) if keys else None
    return follow(analysing_job(major).enqueue(account_of(request)))


@for_office
def advice_detail(request: HttpRequest, pk: int) -> HttpResponse:
    account = account_of(request)
    advice = get_object_or_404(advice_for(account).select_related("major"), pk=pk)
    findings = described(advice)
    taught = {
        "hours": gettext("Share of class hours"),
        "credits": gettext("Share of credits"),
        "courses": gettext("Share of courses"),
    }[findings["taught_in"]]
    series = [(gettext("Importance"), "importance"), (taught, "taught_share")]
    chart = Chart(
        gettext("Importance beside teaching"),
        [(label, [each[key] for each in findings["groups"]]) for label, key in series],
        categories=[each["name"] for each in findings["groups"]],
        marks=["rows", "y", "quiet"],
    )
    # Read now and not stored, so that it keeps to the reader's reach and goes with an erasure.
    told = of_visible_students(Outcome.objects.filter(feedback__gt=""), account)
    told = told.filter(student__major=advice.major) if advice.major else told
    context = {
        "advice": advice,
        "findings": findings,
        "taught": taught,
        "chart": chart,
        "models": list(
            zip(
                findings["evaluation"],
                filter(None, [advice.on_letters_id, advice.on_means_id]),
                strict=True,
            )
        ),
        "caveat": advice.on_means.caveat,
        "feedback": told.order_by("-reported_on", "-pk").values("feedback", "job_title")[
            :_FEEDBACK_SHOWN
        ],
    }
    return render(request, "curriculum/advice.html", context)


@for_office
def plan_change(request: HttpRequest, pk: int) -> HttpResponse:
    account = account_of(request)
    major = get_object_or_404(majors_for(account), pk=pk)
    changes = PlanChanges(major, Student.objects.visible_to(account))
    years, changed = changes.years[1:], changes.changed_years()
    context: dict[str, object] = {"major": major, "years": years[::-1], "changed": changed}
    if years:
        year = {str(each): each for each in years}.get(
            request.GET.get("from", ""), (changed or years)[-1]
        )
        context |= {"year": year, "measures": changes.measures(year), **changes.differences(year)}
    return render(request, "curriculum/change.html", context)


@for_office
def student_advice(request: HttpRequest, pk: int) -> HttpResponse:
    """A panel of the student's page, which fetches it by itself: it has to read their grades."""
    student = get_object_or_404(Student.objects.visible_to(account_of(request)), pk=pk)
    if not (advice := advice_of(student)):
        return HttpResponse()
    recommendation, gaps = nearest(student, advice)
    context = {"advice": advice, "recommendation": recommendation, "gaps": gaps}
    return render(request, "curriculum/student_panel.html", context)
