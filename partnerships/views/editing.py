from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_admins
from gradcast.dialogs import answer_form
from partnerships import editing
from partnerships.forms import ParticipantsForm, PartnershipForm, ValuesForm
from partnerships.models import Partnership


def _partnership(request: HttpRequest, pk: int) -> Partnership:
    return get_object_or_404(Partnership.objects.editable_by(account_of(request)), pk=pk)


@for_admins
def edit_partnership(request: HttpRequest, pk: int | None = None) -> HttpResponseBase:
    partnership, by = (
        Partnership() if pk is None else _partnership(request, pk),
        account_of(request),
    )

    def save(form: PartnershipForm) -> HttpResponse:
        employer = form.cleaned_data["employer_name"]
        editing.save_partnership(partnership=partnership, employer=employer, by=by)
        messages.success(request, gettext("Saved."))
        return redirect(partnership)

    back = partnership.get_absolute_url() if pk else reverse("partnerships")
    return answer_form(
        request, PartnershipForm(request.POST or None, partnership, by), save, back=back
    )


@for_admins
def edit_values(request: HttpRequest, pk: int, year: int) -> HttpResponseBase:
    partnership = _partnership(request, pk)
    if editing.year_fault(year):
        raise Http404

    def save(form: ValuesForm) -> str:
        editing.record_values(
            partnership=partnership,
            year=year,
            values=form.values(),
            panel_grade=form.cleaned_data["panel_grade"],
            by=account_of(request),
        )
        return gettext("Saved.")

    form, back = ValuesForm(request.POST or None, partnership, year), partnership.get_absolute_url()
    return answer_form(request, form, save, about=partnership, back=f"{back}?year={year}")


@for_admins
def edit_participants(request: HttpRequest, pk: int) -> HttpResponseBase:
    partnership, by = _partnership(request, pk), account_of(request)

    def save(form: ParticipantsForm) -> str:
        editing.set_participants(
            partnership=partnership, students=form.cleaned_data["students"], by=by
        )
        return gettext("Saved.")

    form = ParticipantsForm(request.POST or None, partnership, by)
    return answer_form(request, form, save, about=partnership, back=partnership.get_absolute_url())


@require_POST
@for_admins
def delete_partnership(request: HttpRequest, pk: int) -> HttpResponse:
    editing.delete_partnership(partnership=_partnership(request, pk), by=account_of(request))
    return redirect("partnerships")


@require_POST
@for_admins
def delete_appraisal(request: HttpRequest, pk: int, year: int) -> HttpResponse:
    partnership = _partnership(request, pk)
    appraisal = get_object_or_404(partnership.appraisals.all(), year=year)
    editing.delete_appraisal(appraisal=appraisal, by=account_of(request))
    return redirect(partnership)
