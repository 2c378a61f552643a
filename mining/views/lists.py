"""Monday's list and the list of students, and their saved filters."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import prefetch_related_objects
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from employment import review
from employment.models import Case
from gradcast.accounts.access import account_of, for_office
from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.dialogs import answer_form
from gradcast.errors import RefusalError
from gradcast.paging import page_of_keys
from gradcast.phrases import Phrase
from gradcast.sheets.writing import download
from graduates.models.students import of_visible_students
from mining.late_warnings import warnings_of
from mining.models import Listing, ListingQuerySet, SavedFilter, TrainedModel
from mining.student_filters import ListFilter, StudentFilter, WeekFilter, end_of_week
from mining.student_lists import list_sheet, rows_of
from mining.urgency import ranks_by_forecast
from mining.views.context import model_context
from mining.wording import Wording

FILTERS: dict[str, type[StudentFilter]] = {"week": WeekFilter, "students": ListFilter}
_FOLLOW_UPS_LISTED, _WARNINGS_LISTED = 8, 3
_LONGEST_QUERY = SavedFilter._meta.get_field("query").max_length or 0


def export_list(
    request: HttpRequest, students: ListingQuerySet, wording: Wording | None, file_type: str
) -> HttpResponseBase:
    ids = list(students.values_list("pk", flat=True))
    detail = Phrase("Students: %(count)s", count=len(ids))
    audit(account_of(request), gettext_noop("Exported a list of students"), detail)
    sheet = list_sheet(ids, wording, with_notes=account_of(request).counsels)
    return download("students", file_type, sheet)


@for_office
def student_list(request: HttpRequest, name: str) -> HttpResponseBase:
    account = account_of(request)
    context = model_context(TrainedModel.objects.light().published())
    wording = context["wording"]
    form = FILTERS[name](request.GET, account, wording)
    if file_type := request.GET.get("export"):
        return export_list(request, form.listed(), wording, file_type)

    page = page_of_keys(request, form.listed(), form.page_size)
    context |= {
        "form": form,
        "list_name": name,
        "home_section": name,
        "page": page,
        "rows": rows_of(list(page), wording),
        "anyone": bool(page) or form.reach.exists(),
        "saved_filters": account.saved_filters.filter(page=name),
        "query": _filters_in(request.GET),
    }
    if form.data.get("outcome") == "late":
        warnings = {each.student.pk: each for each in warnings_of(list(page))}
        for row in context["rows"]:
            row.warning = warnings.get(row.student.pk)
    if name == "week":
        context |= _weeks_work(account) | {"by_forecast": ranks_by_forecast(wording)}
        is_narrowed = any(request.GET.get(each) for each in form.fields if each != "cohort")
        context["nothing_matches"] = is_narrowed and not page
    return render(request, f"mining/{name}.html", context)


def _weeks_work(account: Account) -> dict[str, Any]:
    """What waits for an answer, whatever the list is filtered by."""
    # Leaving out the few who are away spares a join with all the others.
    away = Listing.objects.filter(is_counted=False).values("pk")
    steps = Case.objects.filter(next_step_on__lte=end_of_week()).exclude(pk__in=away)
    due = of_visible_students(steps, account)
    first = list(due.order_by("next_step_on", "pk")[:_FOLLOW_UPS_LISTED])
    prefetch_related_objects(first, "student")
    returned = of_visible_students(review.to_answer(), account).select_related("student")
    late = Listing.objects.visible_to(account).exclude(late_risk=None).order_by("-late_risk", "pk")
    most_likely = list(late.values_list("pk", flat=True)[:_WARNINGS_LISTED])
    return {
        "late": warnings_of(most_likely),
        "late_count": late.count() if most_likely else 0,
        "due": first,
        "due_count": due.count() if len(first) == _FOLLOW_UPS_LISTED else len(first),
        "returned": returned.order_by("pk")[:_FOLLOW_UPS_LISTED],
        "pending_count": review.waiting_for(account).count(),
    }


def _filters_in(query: QueryDict) -> str:
    return urlencode({name: query[name] for name in query if query[name] and name != "page"})


class SaveFilterForm(forms.Form):
    title, button = _("Save this filter"), _("Save")
    explanation = _(
        "To share it, send its address. Whoever opens that sees only their own students."
    )
    name = forms.CharField(
        label=_("Name"), max_length=60, widget=forms.TextInput({"autofocus": True})
    )


@for_office
def save_filter(request: HttpRequest, name: str) -> HttpResponseBase:
    if name not in FILTERS:
        raise Http404
    query = _filters_in(request.GET)

    def save(form: SaveFilterForm) -> str:
        if len(query) > _LONGEST_QUERY:
            raise RefusalError(gettext("This filter is too long to save."))
        key = {"account": account_of(request), "page": name, "name": form.cleaned_data["name"]}
        SavedFilter.objects.update_or_create({"query": query}, **key)
        return gettext("Saved.")

    form = SaveFilterForm(request.POST or None)
    return answer_form(request, form, save, back=f"{reverse(name)}?{query}")


@require_POST
@for_office
def delete_filter(request: HttpRequest, pk: int) -> HttpResponse:
    saved = get_object_or_404(account_of(request).saved_filters, pk=pk)
    saved.delete()
    return redirect(saved.page)
