"""The pages that belong to no app."""

import sys

from django.conf import settings
from django.core.exceptions import BadRequest, DisallowedHost, RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _

from gradcast.accounts.access import for_admins
from gradcast.api.errors import error_body
from gradcast.outages import explain_outage


def site_url(request: HttpRequest) -> str:
    """Where people reach the site, with no slash at the end."""
    return str(settings.SITE_URL or request.build_absolute_uri("/").rstrip("/"))


@for_admins
def office(request: HttpRequest) -> HttpResponse:
    return render(request, "office.html")


def refused(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 409, "refused", str(exception))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    reason = str(exception) if isinstance(exception, BadRequest) else _("The request is not valid.")
    if isinstance(exception, DisallowedHost):
        reason = _("Gradcast does not answer to this host name. Add it to GRADCAST_HOSTS.")
    elif isinstance(exception, RequestDataTooBig):
        reason = _("Apart from its files, the request is larger than the limit of %(most)s MB.")
        reason %= {"most": settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20}
    elif isinstance(exception, TooManyFieldsSent):
        reason = _("The request has more than the limit of %(most)s fields or ticked rows.")
        reason %= {"most": f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,}"}
    return _error(request, 400, "invalid", reason)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 403, "permission_denied", _("Your role may not open this page."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 404, "not_found", _("There is nothing here that you can open."))


def too_many(request: HttpRequest, message: str, seconds: int) -> HttpResponse:
    response = _error(request, 429, "throttled", message)
    response["Retry-After"] = seconds
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    if outage := explain_outage(sys.exc_info()[1]):
        return _error(request, 503, "unavailable", outage)
    return _error(request, 500, "server_error", _("Something went wrong. The log has the details."))


def _error(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(code, message), status=status)
    # A student's start is their own page, and not the office's sign-in.
    context = {"message": message, "start": getattr(request, "start_url", reverse("home"))}
    return HttpResponse(render_to_string("error.html", context), status=status)
