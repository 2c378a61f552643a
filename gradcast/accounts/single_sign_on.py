"""Signing in through the university's OpenID Connect provider.

The provider says who someone is. What they may do is their account's, which an admin makes.
"""

import logging
from collections.abc import Mapping
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext

from gradcast.accounts.models import Account
from gradcast.pages import site_url

logger = logging.getLogger(__name__)


def _provider() -> Any:
    if not settings.OIDC_ISSUER:
        raise Http404
    return _client(settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)


@cache
def _client(issuer: str, client_id: str, client_secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=client_secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


@login_not_required
def begin(request: HttpRequest) -> HttpResponse:
    provider = _provider()
    request.session["after_sign_on"] = request.GET.get("next", "")
    try:
        back = site_url(request) + reverse("finish-sign-on")
        response: HttpResponse = provider.authorize_redirect(request, back)
    except (OSError, ValueError) as error:
        return _failed(request, error)
    return response


@login_not_required
def finish(request: HttpRequest) -> HttpResponse:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    provider = _provider()
    try:
        token = provider.authorize_access_token(request)
        claims = token["userinfo"]  # Those of the ID token, once that has been checked.
        if settings.OIDC_CLAIM not in claims:
            more = provider.userinfo(token=token)
            claims = more if more.get("sub") == claims["sub"] else claims
    except (AuthlibBaseError, JoseError, OSError, ValueError, KeyError) as error:
        return _failed(request, error)
    if not (account := _account_of(claims)):
        messages.error(request, gettext("You have no account here. Ask the career office for one."))
        return redirect("sign-in")
    after = request.session.pop("after_sign_on", "")
    auth.login(request, account, "django.contrib.auth.backends.ModelBackend")
    is_ours = after.startswith("/") and url_has_allowed_host_and_scheme(after, None)
    return redirect(after if is_ours else "home")


def _account_of(claims: Mapping[str, Any]) -> Account | None:
    said = claims.get(settings.OIDC_CLAIM)
    by_email = settings.OIDC_CLAIM == "email"
    if not (said and isinstance(said, str)) or (
        by_email and claims.get("email_verified") is not True
    ):
        return None
    field = "email" if by_email else "username"
    people = Account.objects.people()
    # Compared here as well, since a database may take ı for i.
    alike = people.filter(**{f"{field}__iexact": said})
    found = [each for each in alike if getattr(each, field).lower() == said.lower()]
    return found[0] if len(found) == 1 else None


def _failed(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.warning("Single sign-on failed: %s", type(error).__name__)
    messages.error(request, gettext("Single sign-on did not work. Try again."))
    return redirect("sign-in")
