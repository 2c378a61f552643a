"""The list from which duplicate majors or employers are merged."""

from typing import Any, ClassVar

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.functional import Promise
from django.utils.translation import gettext, gettext_lazy
from django.views import View

from gradcast.accounts.access import account_of, for_full_admins
from gradcast.forms import keys_in
from gradcast.paging import page_of
from graduates.merging import look_alikes, merge_named
from graduates.models import Major
from graduates.models.students import Mergeable


@method_decorator(for_full_admins, "dispatch")
class MergingList(View):
    model: ClassVar[type[Mergeable]]
    title: ClassVar[Promise]
    # The relation to count, and what to call its rows.
    used_by: ClassVar[tuple[str, Promise]]

    def facts(self, record: Any) -> list[Any]:
        return []

    def get(self, request: HttpRequest) -> HttpResponse:
        records = self.model._default_manager.filter(
            name__icontains=request.GET.get("q", "").strip()
        )
        if "alike" in request.GET:
            page = page_of(request, look_alikes(self.model), size=20)
            groups = list(page)
        else:
            page = page_of(request, records.order_by("name"))
            groups = [[each.pk for each in page]] * bool(page)
        found = self._described([pk for group in groups for pk in group])
        context = {"view": self, "page": page, "groups": [[found[pk] for pk in g] for g in groups]}
        return render(request, "graduates/merging_list.html", context)

    def post(self, request: HttpRequest) -> HttpResponse:
        chosen = self._described(keys_in(request.POST.getlist("chosen")))
        kept = chosen.pop(next(iter(keys_in(request.POST.getlist("kept"))), 0), None)
        if len(chosen) + bool(kept) < 2:
            messages.warning(request, gettext("Tick two or more to merge them."))
        elif kept is None:
            records = sorted(chosen.values(), key=lambda each: -each.uses)
            return render(request, "graduates/merge.html", {"view": self, "records": records})
        else:
            merge_named(kept=kept, duplicates=list(chosen.values()), by=account_of(request))
            messages.success(request, gettext("Merged into %(name)s.") % {"name": kept.name})
        return redirect(request.get_full_path())

    def records(self) -> QuerySet[Any]:
        return self.model._default_manager.all()

    def _described(self, keys: list[int]) -> dict[int, Any]:
        counted = self.model._default_manager.filter(pk__among=keys).values_list("pk")
        uses = dict(counted.annotate(n=Count(self.used_by[0])).order_by())
        records = {each.pk: each for each in self.records().filter(pk__among=keys)}
        route = f"admin:{self.model._meta.app_label}_{self.model._meta.model_name}_change"
        for record in records.values():
            record.uses = uses[record.pk]
            record.edit_url = reverse(route, args=[record.pk])
            record.facts = [each for each in self.facts(record) if each]
        return records


class MajorList(MergingList):
    model = Major
    title = gettext_lazy("Majors")
    used_by = ("students", gettext_lazy("Students"))
