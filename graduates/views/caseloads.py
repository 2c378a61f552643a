from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_admins
from gradcast.accounts.models import Account, Role
from gradcast.dialogs import answer_form
from gradcast.paging import page_of
from graduates import caseloads
from graduates.caseloads import NO_COUNSELLOR
from graduates.cohort_choice import CohortForm
from graduates.models import Share, Student
from graduates.roster_actions import students_changed_message


class AssignGroupForm(CohortForm):
    title, button = _("Assign a college or a major"), _("Assign")
    counsellor = forms.ModelChoiceField(Account.objects.counselling(), label=_("To"))
    take_over = forms.BooleanField(
        label=_("Also those who have another counsellor already"), required=False
    )

    def __init__(self, data: QueryDict, account: Account) -> None:
        super().__init__(data, account)
        # A list falls back on the usual cohort. A change must not.
        self.initial, self.data, self.is_bound = {"cohort": self.data["cohort"]}, data, bool(data)
        self.add_college_and_major()
        self.order_fields(["cohort", "college", "major"])

    def apply(self) -> str:
        chosen = self.cleaned_data
        students = self.students().filter(
            **{k: chosen[k] for k in ("college", "major") if chosen[k]}
        )
        if not chosen["take_over"]:
            students = students.filter(NO_COUNSELLOR)
        moved = caseloads.assign(
            students=students, counsellor=chosen["counsellor"], by=self.account
        )
        return students_changed_message(moved)


class ShareForm(forms.Form):
    title, button = _("Share a caseload"), pgettext_lazy("verb", "Share")
    explanation = _("The colleague reaches the whole caseload too, until the sharing is ended.")
    owner = forms.ModelChoiceField(
        Account.objects.filter(pk__in=Student.objects.values("counsellor")), label=_("Caseload of")
    )
    colleague = forms.ModelChoiceField(Account.objects.counselling(), label=_("Colleague"))

    def __init__(self, data: QueryDict, account: Account) -> None:
        super().__init__(data or None)
        self.account = account

    def clean_colleague(self) -> Account:
        colleague: Account = self.cleaned_data["colleague"]
        if colleague == self.cleaned_data.get("owner"):
            raise ValidationError(gettext("Choose someone else."))
        return colleague

    def apply(self) -> str:
        caseloads.start_sharing(**self.cleaned_data, by=self.account)
        return gettext("The caseload is shared.")


class HandOverForm(ShareForm):
    title, button = _("Hand a caseload over"), _("Hand over")
    explanation = _(
        "The students of every cohort move to the colleague, with their contacts and next steps."
    )

    def apply(self) -> str:
        theirs = Student.objects.visible_to(self.account).filter(
            counsellor=self.cleaned_data["owner"]
        )
        colleague = self.cleaned_data["colleague"]
        moved = caseloads.assign(students=theirs, counsellor=colleague, by=self.account)
        return students_changed_message(moved)


_FORMS: dict[str, Any] = {"assign": AssignGroupForm, "share": ShareForm, "hand-over": HandOverForm}


@for_admins
def caseload_list(request: HttpRequest) -> HttpResponse:
    form = CohortForm(request.GET, account_of(request))
    students = form.students().counted()
    sizes = dict(students.values_list("counsellor").annotate(n=Count("*")).order_by())
    shares = defaultdict(list)
    for share in Share.objects.select_related("colleague"):
        shares[share.owner_id].append(share)
    listed = Account.objects.counselling().filter(role=Role.COUNSELLOR) | Account.objects.filter(
        pk__among=[pk for pk in {*sizes, *shares} if pk]
    )
    active = set(Account.objects.filter(is_active=True).values_list("pk", flat=True))
    page = page_of(request, listed.order_by("username"))
    context = {
        "form": form,
        "page": page,
        "rows": [(each, sizes.get(each.pk, 0), shares[each.pk]) for each in page],
        "unassigned": sum(size for pk, size in sizes.items() if pk not in active),
    }
    return render(request, "graduates/caseloads.html", context)


@for_admins
def change_caseloads(request: HttpRequest, change: str) -> HttpResponseBase:
    if change not in _FORMS:
        raise Http404
    form = _FORMS[change](request.POST, account_of(request))
    form.initial |= request.GET.dict()
    return answer_form(request, form, type(form).apply, back=reverse("caseloads"))


@require_POST
@for_admins
def end_share(request: HttpRequest, pk: int) -> HttpResponse:
    caseloads.stop_sharing(share=get_object_or_404(Share, pk=pk), by=account_of(request))
    messages.success(request, gettext("The caseload is no longer shared."))
    return redirect("caseloads")
