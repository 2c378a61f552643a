"""The pages on which an admin of all colleges manages accounts."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.tokens import default_token_generator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext, gettext_noop
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_full_admins
from gradcast.accounts.forms import AccountForm
from gradcast.accounts.models import Account, Role, Token
from gradcast.audit import audit
from gradcast.change_clock import note_students_left
from gradcast.database import writing_records
from gradcast.paging import page_of

_DAY = 24 * 3600


@for_full_admins
def account_list(request: HttpRequest) -> HttpResponse:
    accounts = Account.objects.annotate(token_count=Count("tokens")).prefetch_related("colleges")
    page = page_of(request, accounts.order_by("-is_active", "username"))
    return render(request, "accounts/list.html", {"page": page})


@for_full_admins
def edit_account(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    by = account_of(request)
    account = get_object_or_404(Account, pk=pk) if pk else Account(role=Role.COUNSELLOR)
    name = account.username
    form = AccountForm(request.POST or None, account, by)
    if not form.is_valid():
        context = {"form": form, "account": account, "name": name}
        return render(request, "accounts/edit.html", context)
    with writing_records():
        form.save()
        if pk and {"role", "colleges"} & set(form.changed_data):
            note_students_left()
        action = gettext_noop("Changed an account") if pk else gettext_noop("Made an account")
        audit(by, action, account.description)
    if not pk:
        return _new_link(request, account) if account.is_in_office else _new_token(request, account)
    messages.success(request, gettext("Saved."))
    return redirect("accounts")


@require_POST
@for_full_admins
def password_link(request: HttpRequest, pk: int) -> HttpResponse:
    return _new_link(request, get_object_or_404(Account.objects.exclude(role=Role.API), pk=pk))


@require_POST
@for_full_admins
def issue_token(request: HttpRequest, pk: int) -> HttpResponse:
    return _new_token(request, get_object_or_404(Account, pk=pk))


@require_POST
@for_full_admins
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=pk)
    token.delete()
    audit(account_of(request), gettext_noop("Revoked an API token"), token.account.username)
    messages.success(request, gettext("The token no longer works."))
    return redirect("account", token.account_id)


def _new_link(request: HttpRequest, account: Account) -> HttpResponse:
    audit(account_of(request), gettext_noop("Made a link to set a password"), account.username)
    key = [urlsafe_base64_encode(str(account.pk).encode())]
    path = reverse("set-password", args=[*key, default_token_generator.make_token(account)])
    days = settings.PASSWORD_RESET_TIMEOUT // _DAY
    return _show_once(request, account, link=request.build_absolute_uri(path), days=days)


def _new_token(request: HttpRequest, account: Account) -> HttpResponse:
    audit(account_of(request), gettext_noop("Issued API tokens"), account.username)
    return _show_once(request, account, token=account.issue_token())


def _show_once(request: HttpRequest, account: Account, **secret: Any) -> HttpResponse:
    """A secret gets a page of its own: a flash message would put it in a cookie."""
    return render(request, "accounts/secret.html", {"account": account, **secret})
