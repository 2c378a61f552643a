from django import forms
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_full_admins
from gradcast.audit import audit
from gradcast.database import writing_records
from gradcast.runs.views import follow
from postings.collecting.jobs import collecting_job, previewing_job
from postings.models import CareerPage, PostingState

_MAIN_FIELDS = ["url", "employer", "every_days", "follows_links"]


class CareerPageForm(forms.ModelForm):
    class Meta:
        model = CareerPage
        fields = [each.name for each in CareerPage._meta.fields if each.editable][1:]

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in _MAIN_FIELDS]

    def selector_fields(self) -> list[forms.BoundField]:
        return [each for each in self if each.name not in _MAIN_FIELDS]


@for_full_admins
def career_page_list(request: HttpRequest) -> HttpResponse:
    listed = Count("postings", filter=Q(postings__state=PostingState.OPEN))
    pages = CareerPage.objects.defer("preview").annotate(listed=listed).order_by("url")
    return render(request, "postings/career_pages.html", {"career_pages": pages})


@for_full_admins
def career_page(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    stored = get_object_or_404(CareerPage, pk=pk) if pk is not None else CareerPage()
    form = CareerPageForm(request.POST or None, instance=stored, label_suffix="")
    if not form.is_valid():
        return render(request, "postings/career_page.html", {"form": form, "career_page": stored})
    with transaction.atomic():
        form.save()
        if form.has_changed():
            audit(account_of(request), gettext_noop("Saved a career page"), stored.url)
        job = collecting_job if "collect" in request.POST else previewing_job
        return follow(job(stored).enqueue(account_of(request)))


@require_POST
@for_full_admins
def delete_career_page(request: HttpRequest, pk: int) -> HttpResponse:
    with writing_records():
        stored = get_object_or_404(CareerPage, pk=pk)
        stored.postings.filter(state=PostingState.OPEN).update(state=PostingState.GONE)
        audit(account_of(request), gettext_noop("Deleted a career page"), stored.url)
        stored.delete()
    return redirect("career-pages")
