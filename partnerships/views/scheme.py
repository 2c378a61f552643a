"""The scheme, and the study that proposes changes to it."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_full_admins, for_office
from gradcast.paging import page_of
from gradcast.runs.views import follow
from mining.jobs import training_job
from mining.tree_display import worded_rules
from mining.views.context import model_context
from partnerships.computed import COMPUTED
from partnerships.findings import disagreements_for, latest_model, proposal
from partnerships.models import Appraisal, AppraisalYear, Group, Indicator, Scheme
from partnerships.results import scheme_of
from partnerships.scheme_form import SchemeForm
from partnerships.schemes import adopt_scheme
from partnerships.study import STUDY, PartnershipStudy
from partnerships.views.appraisals import chosen_year


@for_office
def scheme_detail(request: HttpRequest) -> HttpResponse:
    latest = Scheme.objects.latest()
    scheme = scheme_of(chosen_year(request, [])) if "year" in request.GET else latest
    context = {
        "scheme": scheme,
        "is_latest": scheme == latest,
        "years": scheme.years.order_by("year"),
        "groups": [
            (
                group.label,
                scheme.group_weights[group],
                [c for c in scheme.criteria if c.group == group],
            )
            for group in Group
        ],
        "computed": COMPUTED,
        "unused": Indicator.objects.exclude(criterion__scheme=scheme),
    }
    return render(request, "partnerships/scheme.html", context)


@for_full_admins
def edit_scheme(request: HttpRequest) -> HttpResponse:
    model = latest_model() if "proposal" in request.GET else None
    shares = {
        r["indicator"]: r["proposed"] for r in (proposal(model) if model else ()) if r["proposed"]
    }
    form = SchemeForm(request.POST or None, shares, request.GET.get("from_year"))
    if form.is_valid():
        try:
            scheme = adopt_scheme(**form.told(), by=account_of(request))
        except ValidationError as faults:
            form.add_error(None, faults)
        else:
            messages.success(request, gettext("Saved."))
            if not scheme.years.exists() and AppraisalYear.objects.filter(is_closed=False).exists():
                messages.info(
                    request, gettext("The years already begun keep their earlier scheme.")
                )
            return redirect("scheme")
    return render(
        request, "partnerships/edit_scheme.html", {"form": form, "is_proposal": bool(shares)}
    )


@for_office
def study(request: HttpRequest) -> HttpResponse:
    model = latest_model()
    context: dict[str, Any] = model_context(model) | {
        "graded": Appraisal.objects.exclude(panel_grade="").count(),
        "fewest": PartnershipStudy.fewest_rows,
    }
    if model:
        context["proposal"] = proposal(model)
        context["disagreements"] = disagreements_for(account_of(request), model)
        if model.is_tree:
            context["page"] = page_of(request, worded_rules(context["wording"]), size=15)
    return render(request, "partnerships/study.html", context)


@require_POST
@for_full_admins
def learn(request: HttpRequest) -> HttpResponse:
    return follow(training_job(study=STUDY).enqueue(account_of(request)))
