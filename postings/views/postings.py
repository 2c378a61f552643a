"""The office's list of postings, and one posting with the students who fit it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_admins, for_counselling, for_office
from gradcast.dialogs import answer_form
from gradcast.forms import DayField
from gradcast.paging import page_of
from gradcast.runs.views import follow
from graduates.cohort_choice import CohortForm
from graduates.models import Major
from postings import recommending
from postings.editing import save_posting, set_closed
from postings.fitting import students_who_fit
from postings.indexing import indexing_job, is_behind
from postings.models import Posting
from postings.skills_asked import skills_asked_of
from postings.views.searching import search_words

_ON_A_PAGE, _MOST_FOUND, _STUDENTS_SHOWN = 25, 100, 25


class PostingForm(forms.ModelForm):
    button = _("Save")
    employer_name = forms.CharField(label=_("Employer"), max_length=200, required=False)
    closes_on = DayField(label=_("Closing date"), required=False)

    class Meta:
        model = Posting
        fields = [
            *("title", "employer_name", "city", "salary", "education", "category", "closes_on"),
            *("url", "description"),
        ]
        widgets = {"description": forms.Textarea({"rows": 6})}
        help_texts = {"description": _("Skills, salary, city and degree are also read from here.")}

    def __init__(self, data: Any, posting: Posting) -> None:
        initial = {"employer_name": posting.employer}
        super().__init__(data, instance=posting, initial=initial, label_suffix="")
        self.title = gettext("Edit the posting") if posting.pk else gettext("Add a posting")


@for_office
def posting_list(request: HttpRequest) -> HttpResponse:
    words, closed = search_words(request), "closed" in request.GET
    if words and not closed and not is_behind():
        page = page_of(request, recommending.search(words, _MOST_FOUND), _ON_A_PAGE)
        offers = list(page)
    else:
        postings = Posting.objects.closed() if closed else Posting.objects.open()
        if words:
            postings = postings.filter(
                Q(title__icontains=words) | Q(employer__name__icontains=words)
            )
        page = page_of(request, postings.to_show().order_by("-pk"), _ON_A_PAGE)
        offers = recommending.offers_of(page)
    context = {"page": page, "offers": offers, "words": words, "closed": closed}
    return render(request, "postings/list.html", context | {"is_behind": is_behind()})


@for_office
def posting_detail(request: HttpRequest, pk: int) -> HttpResponse:
    [offer] = recommending.offers_of([get_object_or_404(Posting.objects.to_show(), pk=pk)])
    return render(request, "postings/detail.html", {"offer": offer, "posting": offer.posting})


@for_counselling
def fitting_students(request: HttpRequest, pk: int) -> HttpResponse:
    """A panel of the posting's page, which fetches it by itself."""
    posting = get_object_or_404(Posting.objects.to_show(), pk=pk)
    form = CohortForm(request.GET, account_of(request))
    fits = students_who_fit(posting, form.students(), _STUDENTS_SHOWN)
    context = {"posting": posting, "form": form, "fits": fits}
    return render(request, "postings/fitting_students.html", context)


@for_counselling
def edit_posting(request: HttpRequest, pk: int | None = None) -> HttpResponseBase:
    posting = get_object_or_404(Posting, pk=pk) if pk is not None else Posting()

    def save(form: PostingForm) -> HttpResponse:
        employer = form.cleaned_data["employer_name"]
        stored = save_posting(posting=posting, employer=employer, by=account_of(request))
        messages.success(request, gettext("Saved."))
        return redirect(stored)

    back = posting.get_absolute_url() if pk else reverse("postings")
    return answer_form(request, PostingForm(request.POST or None, posting), save, back=back)


@require_POST
@for_counselling
def close_posting(request: HttpRequest, pk: int) -> HttpResponse:
    posting = get_object_or_404(Posting, pk=pk)
    set_closed(posting=posting, closed="open" not in request.POST, by=account_of(request))
    return redirect(posting)


@require_POST
@for_admins
def index_postings(request: HttpRequest) -> HttpResponse:
    return follow(indexing_job().enqueue(account_of(request)))


@for_office
def skills_asked(request: HttpRequest, pk: int) -> HttpResponse:
    """A panel of the curriculum's pages."""
    asked = skills_asked_of(get_object_or_404(Major, pk=pk))
    return render(request, "postings/skills_asked.html", {"asked": asked})
