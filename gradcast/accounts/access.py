"""Who may open which page and call which part of the API."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from gradcast.accounts.models import Account, Role, Token

View = Callable[..., HttpResponseBase]
OFFICE_ROLES = (Role.ADMIN, Role.COUNSELLOR)


def account_of(request: HttpRequest | Request) -> Account:
    """The account of a request that has passed sign-in."""
    return cast(Account, request.user)


def _for_roles(*roles: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if account_of(request).role not in roles:
                raise PermissionDenied
            return view(request, *args, **kwargs)

        return checked

    return decorate


for_admins = _for_roles(Role.ADMIN)
for_office = _for_roles(*OFFICE_ROLES)


class IsAdmin(permissions.BasePermission):
    message = "Your role may not do this."
    roles: tuple[str, ...] = (Role.ADMIN,)

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.user.is_authenticated and account_of(request).role in self.roles


class IsOffice(IsAdmin):
    roles = OFFICE_ROLES


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Account, Token]:
        tokens = Token.objects.select_related("account").filter(account__is_active=True)
        token = tokens.filter(digest=Token.digest_of(key)).first()
        if token is None:
            raise exceptions.AuthenticationFailed("This token is not valid.")
        return token.account, token
