"""The page on which an admin of all colleges reads and exports the audit log."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.timezone import localtime
from django.utils.translation import gettext, gettext_noop

from gradcast.accounts.access import account_of, for_full_admins
from gradcast.accounts.forms import AuditFilter
from gradcast.audit import AuditEntry, audit, logged_actions
from gradcast.paging import page_of
from gradcast.sheets.writing import Sheet, download

_EXPORTED_AT_ONCE = 10_000


@for_full_admins
def audit_log(request: HttpRequest) -> HttpResponseBase:
    form = AuditFilter(request.GET)
    field: Any = form.fields["action"]
    actions = sorted((gettext(each), each) for each in logged_actions())
    field.choices = [("", gettext("Any action")), *((each, label) for label, each in actions)]
    entries = AuditEntry.objects.none()
    if form.is_valid():
        entries = AuditEntry.objects.filter(**{k: v for k, v in form.cleaned_data.items() if v})
    if "export" in request.GET:
        audit(account_of(request), gettext_noop("Exported the audit log"))
        return download("audit-log", "csv", _audit_sheet(entries.order_by("pk")))
    context = {"form": form, "page": page_of(request, entries.order_by("-pk"))}
    return render(request, "accounts/audit.html", context)


def _audit_sheet(entries: QuerySet[AuditEntry]) -> Sheet:
    def parts() -> Iterator[pd.DataFrame]:
        rows = entries.values_list("at", "actor", "action", "student_number", "detail").iterator()
        while part := list(islice(rows, _EXPORTED_AT_ONCE)):
            yield pd.DataFrame(
                (localtime(at).isoformat(" ", "seconds"), actor, gettext(action), *rest)
                for at, actor, action, *rest in part
            )

    headers = [gettext("Time"), gettext("Account"), gettext("Action")]
    return Sheet("audit", [*headers, gettext("Student ID"), gettext("Details")], parts())
