"""Stopping the guessing of passwords. django-axes counts; this says by what, and what to answer."""

from typing import Any

from axes.utils import reset
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext

from gradcast.pages import too_many
from gradcast.spelling import fold


def _digest(name: str) -> str:
    # Not the name itself: people do type their password into that box.
    return salted_hmac("sign-in", fold(name), algorithm="sha256").hexdigest()


def counted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    return _digest((credentials or request.POST).get("username") or "")


def no_address(request: HttpRequest) -> None:
    """A whole campus may share one, so it says nothing, and is not stored."""


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    wait = settings.AXES_COOLOFF_TIME.seconds
    said = gettext("Too many wrong passwords. Wait %(minutes)s minutes, or set a new password.")
    return too_many(request, said % {"minutes": wait // 60}, wait)


def unlock(name: str) -> None:
    reset(username=_digest(name))
