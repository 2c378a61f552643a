from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from employment import counselling, review
from employment.models import Contact, Submission
from gradcast.accounts.access import account_of, for_admins, for_counselling
from gradcast.dialogs import answer_form
from gradcast.forms import keys_in
from gradcast.paging import page_of
from graduates.models.students import of_visible_students

_LONGEST_REASON = Submission._meta.get_field("reason").max_length


@require_POST
@for_counselling
def delete_contact(request: HttpRequest, pk: int) -> HttpResponse:
    """One's own, for a contact that was logged by mistake. An admin can delete anyone's."""
    account = account_of(request)
    contacts = of_visible_students(Contact.objects.all(), account)
    own = contacts if account.is_admin else contacts.filter(author=account.username)
    contact = get_object_or_404(own, pk=pk)
    counselling.delete_contact(contact=contact, by=account)
    messages.success(request, gettext("The contact is deleted."))
    return redirect(contact.student)


@for_admins
def approvals(request: HttpRequest) -> HttpResponse:
    account = account_of(request)
    waiting = review.waiting_for(account)
    if request.method == "POST":
        chosen = request.POST.getlist("only") or request.POST.getlist("chosen")
        count = review.approve(submissions=waiting.filter(pk__among=keys_in(chosen)), by=account)
        say = messages.success if count else messages.warning
        say(request, gettext("Outcomes approved: %(count)s.") % {"count": count})
        return redirect(request.get_full_path())
    related = ["student__major", "student__summary__outcome", "student__summary__outcome_class"]
    related += ["destination", "stated_class", "employer_type", "employer_size"]
    page = page_of(request, waiting.select_related(*related).order_by("pk"))
    replaced = review.replaced_by_students(page)
    rows = [(each, replaced.get(each.student_id)) for each in page]
    return render(request, "employment/approvals.html", {"page": page, "rows": rows})


class ReturnForm(forms.Form):
    title, button = _("Return this outcome"), _("Return it")
    explanation = _("It goes back to the top of the counsellor's list, with your reason.")
    reason = forms.CharField(
        label=_("Reason"),
        max_length=_LONGEST_REASON,
        widget=forms.Textarea({"rows": 3, "autofocus": True}),
    )


@for_admins
def return_submission(request: HttpRequest, pk: int) -> HttpResponseBase:
    account = account_of(request)
    submission = get_object_or_404(review.submissions_for(account), pk=pk)

    def send_back(form: ReturnForm) -> str:
        review.send_back(submission=submission, reason=form.cleaned_data["reason"], by=account)
        return gettext("The outcome is returned.")

    form = ReturnForm(request.POST or None)
    return answer_form(
        request, form, send_back, about=submission.student, back=reverse("approvals")
    )
