"""A counsellor's side of one student's jobs and link."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_counselling
from gradcast.dialogs import Secret, answer_form
from gradcast.errors import RefusalError
from gradcast.pages import site_url
from gradcast.templatetags.display import moment
from graduates.models import Student
from postings import recommending, sending
from postings.links import revoke_links, working_links
from postings.models import Posting, Reaction, Wishes
from postings.views.searching import search_words

_IN_THE_PANEL, _ON_THE_PAGE = 5, 20


def _student(request: HttpRequest, pk: int) -> Student:
    return get_object_or_404(Student.objects.visible_to(account_of(request)), pk=pk)


@for_counselling
def student_jobs(request: HttpRequest, pk: int) -> HttpResponse:
    """A page, or the shorter panel that the student's page fetches."""
    student, words = _student(request, pk), search_words(request)
    is_panel = "panel" in request.GET
    context: dict[str, Any] = {"student": student, "words": words}
    if words:
        found = recommending.search(words, _ON_THE_PAGE)
        context["offers"] = recommending.with_marks(found, student)
    else:
        context["offers"] = recommending.recommend(
            student, _IN_THE_PANEL if is_panel else _ON_THE_PAGE
        )
    context["any_open"] = bool(context["offers"]) or Posting.objects.open().exists()
    if is_panel:
        return render(request, "postings/student_panel.html", context)
    context |= {
        "wishes": Wishes.objects.filter(student=student).first(),
        "sent": recommending.marked_offers(student, "-sent_at", sent_at__isnull=False),
        "saved": recommending.marked_offers(student, "-reacted_at", reaction=Reaction.SAVED),
    }
    return render(request, "postings/student_jobs.html", context)


@require_POST
@for_counselling
def send_job(request: HttpRequest, pk: int, posting_pk: int) -> HttpResponse:
    student, posting = _student(request, pk), get_object_or_404(Posting, pk=posting_pk)
    try:
        by, site = account_of(request), site_url(request)
        is_sent = True
        if sending.send_job(student=student, posting=posting, by=by, site_url=site):
            said = gettext("Emailed, and logged as a contact.")
        else:
            said = gettext("On their own page, and logged as a contact. No email went out.")
    except RefusalError as refusal:
        is_sent, said = False, str(refusal)
    if getattr(request, "htmx", False):
        return render(request, "postings/sent.html", {"is_sent": is_sent, "said": said})
    messages.add_message(request, messages.SUCCESS if is_sent else messages.WARNING, said)
    return redirect("student-jobs", student.pk)


class LinkForm(forms.Form):
    title = _("The student's own page")
    button = _("Go ahead")
    explanation = _(
        "There they see their jobs and advice, and report their outcome. Whoever has the link "
        "can do so, so give it to nobody else."
    )

    def __init__(self, data: Any, student: Student) -> None:
        super().__init__(data, label_suffix="")
        link = working_links().filter(student=student).first()
        choices = {
            "mail": sending.can_be_mailed(student) and gettext("Email the link to the student"),
            "show": gettext("Show the link, to pass it on"),
            "revoke": link and gettext("Revoke the link"),
        }
        offered = [(name, label) for name, label in choices.items() if label]
        self.fields["do"] = forms.ChoiceField(
            label=gettext("What to do"),
            choices=offered,
            initial=offered[0][0],
            widget=forms.RadioSelect,
        )
        opened = link and (
            moment(localtime(link.opened_at)) if link.opened_at else gettext("Never")
        )
        self.facts = [
            (gettext("Works until"), link and date_format(link.expires_on)),
            (gettext("Last opened"), opened),
        ]


@for_counselling
def student_link(request: HttpRequest, pk: int) -> HttpResponseBase:
    student, by, site = _student(request, pk), account_of(request), site_url(request)

    def apply(form: LinkForm) -> str:
        if form.cleaned_data["do"] == "show":
            return Secret(sending.show_link(student=student, by=by, site_url=site))
        if form.cleaned_data["do"] == "mail":
            sending.mail_link(student=student, by=by, site_url=site)
            return gettext("Emailed, and logged as a contact.")
        revoke_links(students=Student.objects.filter(pk=student.pk), by=by)
        return gettext("The link no longer works.")

    form = LinkForm(request.POST or None, student)
    return answer_form(request, form, apply, about=student, back=student.get_absolute_url())
