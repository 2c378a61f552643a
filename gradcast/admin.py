from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import Group  # type: ignore[attr-defined]  # Registers it.
from django.db.models import Model
from django.http import HttpRequest
from django.utils.translation import gettext_noop

from gradcast.accounts.access import account_of
from gradcast.audit import audit
from gradcast.models import Layout
from gradcast.paging import KeyPaginator
from gradcast.phrase_fields import phrase_of
from gradcast.phrases import listed

admin.site.unregister(Group)


class AuditedAdmin(admin.ModelAdmin):
    """Puts each edit in the audit log: which record and which fields, but no values."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    paginator = KeyPaginator
    list_per_page = 25

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        self._audit(request, gettext_noop("Added a record"), obj)
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        labels = [label for part in message for label in part.get("changed", {}).get("fields", [])]
        if labels:
            self._audit(request, gettext_noop("Changed a record"), obj, labels)
        return super().log_change(request, obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for obj in queryset:
            self._audit(request, gettext_noop("Deleted a record"), obj)
        return super().log_deletions(request, queryset)

    def student_number(self, obj: Model) -> str:
        return ""

    def _audit(self, request: HttpRequest, action: str, obj: Model, labels: Any = ()) -> None:
        number = self.student_number(obj)
        # A form capitalises the names that the catalogue knows.
        fields = [each if each[1:2].isupper() else each[:1].lower() + each[1:] for each in labels]
        record = [phrase_of(self.opts.verbose_name), *([] if number else [str(obj)])]
        detail = listed(*record, *map(phrase_of, fields))
        audit(account_of(request), action, detail, students=[number])


class ListedAdmin(AuditedAdmin):
    """For rows that the product makes: they can be read and deleted, not added or edited."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Layout)
class LayoutAdmin(ListedAdmin):
    list_display = ["kind", "mapping"]
