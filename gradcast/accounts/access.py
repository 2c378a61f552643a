"""Which roles may open which page and call which part of the API.

Which students they then reach is `Student.objects.visible_to`.
"""

from collections.abc import Callable
from functools import cache, wraps
from operator import attrgetter
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.db.models import CharField
from django.http import HttpRequest, HttpResponseBase
from django.utils import translation
from django.utils.translation import gettext, gettext_lazy
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from gradcast.accounts.models import Account, Token
from gradcast.prepared import Prepared, Slot

View = Callable[..., HttpResponseBase]


def account_of(request: HttpRequest | Request) -> Account:
    """The account of a request that has passed sign-in."""
    return cast(Account, request.user)


def _only_if(right: str) -> Callable[[View], View]:
    has_right = attrgetter(right)

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not has_right(account_of(request)):
                raise PermissionDenied
            return view(request, *args, **kwargs)

        return checked

    return decorate


for_full_admins = _only_if("is_full_admin")
for_admins = _only_if("is_admin")
for_counselling = _only_if("counsels")
for_office = _only_if("is_in_office")


class IsFullAdmin(permissions.BasePermission):
    message = gettext_lazy("Your role may not do this.")
    right = "is_full_admin"

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.user.is_authenticated and getattr(request.user, self.right)


class IsAdmin(IsFullAdmin):
    right = "is_admin"


class Counsels(IsFullAdmin):
    right = "counsels"


class IsOffice(IsFullAdmin):
    right = "is_in_office"


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Account, None]:
        for account in _holder().instances(digest=Token.digest_of(key)):
            if account.language:
                translation.activate(account.language)
            return account, None
        raise exceptions.AuthenticationFailed(gettext("This token is not valid."))


@cache
def _holder() -> Prepared:
    active = Account.objects.filter(is_active=True).order_by()
    return Prepared(active.filter(tokens__digest=Slot("digest", CharField())))
