from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from employment.models import Snapshot
from employment.reports import report_kinds
from employment.reports.base import AllReports, Report
from employment.reports.display import shown_tables
from employment.reports.forms import ScopeForm
from employment.reports.small_groups import hidden_note
from employment.reports.workbook import workbook_download
from employment.snapshots import freezing_job, snapshots_for
from gradcast.accounts.access import account_of, for_full_admins, for_office
from gradcast.audit import audit
from gradcast.errors import RefusalError
from gradcast.forms import DayField
from gradcast.runs.views import follow
from graduates.models import Cohort


@for_office
def report(request: HttpRequest, name: str = "placement") -> HttpResponse:
    kinds = report_kinds()
    if name not in kinds:
        raise Http404
    form = ScopeForm(request.GET, account_of(request), kinds[name])
    context: dict[str, Any] = {"form": form, "kind": kinds[name]}
    context["tabs"] = [(each, _tab_address(each, request.GET)) for each in kinds.values()]
    if form.is_valid():
        made = kinds[name](form.scope())
        context |= {
            "report": made,
            "tables": shown_tables(made),
            "query": urlencode(made.scope.query()),
        }
    return render(request, "reports/report.html", context)


def _tab_address(kind: type[Report], query: QueryDict) -> str:
    """What the user has chosen goes along to the other reports."""
    kept = {
        name: query[name] for name in ("cohort", "college", "major", *kind.takes) if query.get(name)
    }
    if "cohort" in kept and not kind.covers(str(kept["cohort"])):
        del kept["cohort"]
    return f"{reverse('report', args=[kind.name])}?{urlencode(kept)}".removesuffix("?")


def _valid_form(request: HttpRequest) -> ScopeForm:
    form = ScopeForm(request.GET, account_of(request), AllReports)
    if not form.is_valid():
        raise RefusalError(gettext("These choices are not possible. Open the report again."))
    return form


@for_office
def workbook(request: HttpRequest) -> HttpResponseBase:
    return workbook_download(_valid_form(request).scope())


@for_office
def annual(request: HttpRequest) -> HttpResponse:
    """Made for readers outside the office, so small groups are always hidden."""
    scope = replace(_valid_form(request).scope(), public=True)
    reports = [kind(scope) for kind in report_kinds().values() if kind.suits(scope)]
    parts = [(each, shown_tables(each, linked=False)) for each in reports]
    context = {"scope": scope, "parts": parts, "hidden_note": hidden_note()}
    return render(request, "reports/annual.html", context | {"institution": settings.INSTITUTION})


class SnapshotForm(forms.ModelForm):
    as_of = DayField(
        label=_("Date"),
        initial=timezone.localdate,
        help_text=_(
            "Today or an earlier date is frozen now, from the reports dated up to it. "
            "A later date is frozen when that day is over."
        ),
    )

    class Meta:
        model = Snapshot
        fields = ["name", "cohort", "as_of"]

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        years = [(year, year) for year in Cohort.objects.years()]
        self.fields["cohort"] = forms.TypedChoiceField(
            label=_("Cohort"),
            choices=[*years, ("", _("All cohorts"))],
            initial=Cohort.objects.graduating(),
            coerce=int,
            empty_value=None,
            required=False,
        )


@for_office
def snapshots(request: HttpRequest) -> HttpResponse:
    return _snapshots_page(request, SnapshotForm(None))


@require_POST
@for_full_admins
def set_snapshot(request: HttpRequest) -> HttpResponse:
    form, account = SnapshotForm(request.POST), account_of(request)
    if not form.is_valid():
        return _snapshots_page(request, form)
    form.instance.created_by = account.username
    snapshot = form.save()
    if snapshot.as_of <= timezone.localdate():
        return follow(freezing_job(snapshot).enqueue(account))
    audit(account, gettext_noop("Set a date to freeze the figures"), snapshot.name)
    messages.success(request, gettext("The figures will be frozen when that day is over."))
    return redirect("snapshots")


@require_POST
@for_full_admins
def delete_snapshot(request: HttpRequest, pk: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot, pk=pk)
    audit(account_of(request), gettext_noop("Deleted a snapshot"), snapshot.name)
    snapshot.delete()
    return redirect("snapshots")


def _snapshots_page(request: HttpRequest, form: SnapshotForm) -> HttpResponse:
    account = account_of(request)
    listed = Snapshot.objects.all() if account.is_full_admin else snapshots_for(account)
    context = {"form": form, "snapshots": listed.defer("names")}
    return render(request, "reports/snapshots.html", context)
