from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_full_admins
from graduates.models import Cohort, Student
from graduates.models.students import COUNTED_STANDINGS, CohortState
from graduates.roster_changes import set_cohort_state


@for_full_admins
def cohort_list(request: HttpRequest) -> HttpResponse:
    counted = Q(standing__in=COUNTED_STANDINGS)
    groups = Student.objects.values("cohort").annotate(
        counted=Count("pk", filter=counted), left=Count("pk", filter=~counted)
    )
    sizes, open_years = {each["cohort"]: each for each in groups}, Cohort.objects.open().years()
    rows = [(each, each.pk in open_years, sizes.get(each.pk)) for each in Cohort.objects.all()]
    return render(request, "graduates/cohorts.html", {"rows": rows})


@require_POST
@for_full_admins
def set_state(request: HttpRequest, pk: int) -> HttpResponse:
    cohort = get_object_or_404(Cohort, pk=pk)
    if (state := request.POST.get("state")) not in CohortState.values:
        raise BadRequest(gettext("The request is not valid."))
    set_cohort_state(cohort=cohort, state=str(state), by=account_of(request))
    messages.success(request, gettext("Saved."))
    return redirect("cohorts")
