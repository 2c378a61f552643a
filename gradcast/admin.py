from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from gradcast.accounts.access import account_of
from gradcast.audit import audit
from gradcast.models import Account, AuditEntry, Layout, Token

admin.site.unregister(Group)


class ListedAdmin(admin.ModelAdmin):
    """For rows that the product makes: they can be read and deleted, not added or edited."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Account)
class AccountAdmin(UserAdmin):
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username"]
    filter_horizontal = ()
    fieldsets = [(None, {"fields": ["username", "password", "role", "is_active"]})]
    add_fieldsets = [
        (None, {"fields": ["username", "role", "usable_password", "password1", "password2"]})
    ]
    actions = ["issue_tokens"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Nobody can remove themselves, so there is always an admin.
        return ["role", "is_active"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj != request.user

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if "role" in form.changed_data:
            audit(account_of(request), "Gave an account a role", f"{obj}: {obj.role}")
        super().save_model(request, obj, form, change)

    @admin.action(description="Issue an API token")
    def issue_tokens(self, request: HttpRequest, accounts: QuerySet[Account]) -> HttpResponse:
        tokens = [(account.username, account.issue_token()) for account in accounts]
        audit(account_of(request), "Issued API tokens", ", ".join(name for name, _ in tokens))
        return show_once(self, request, "New API tokens", tokens)


def show_once(
    model_admin: admin.ModelAdmin, request: HttpRequest, title: str, rows: list[tuple[str, str]]
) -> HttpResponse:
    """Show secrets on a page of their own: a flash message would put them in a cookie."""
    context = {"title": title, "rows": rows, **model_admin.admin_site.each_context(request)}
    return render(request, "admin/shown_once.html", context)


@admin.register(Token)
class TokenAdmin(ListedAdmin):
    list_display = ["account", "created_at"]


@admin.register(Layout)
class LayoutAdmin(ListedAdmin):
    list_display = ["kind", "mapping"]


@admin.register(AuditEntry)
class AuditEntryAdmin(ListedAdmin):
    list_display = ["at", "actor", "action", "detail"]
    list_filter = ["action"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
