from collections.abc import Callable
from urllib.parse import unquote

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from gradcast import pages
from gradcast.errors import RefusalError
from gradcast.sheets.limits import MAX_BYTES, TOO_MANY_BYTES

Handler = Callable[[HttpRequest], HttpResponse]
_FORM_OVERHEAD = 1 << 20


def guard_request(get_response: Handler) -> Handler:
    """Refuse what no view can take, and keep students' data out of caches."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdigit() and int(length) > MAX_BYTES + _FORM_OVERHEAD:
            raise BadRequest(TOO_MANY_BYTES)
        # PostgreSQL cannot compare text with a NUL in it.
        if "\0" in request.path or "\0" in unquote(request.META.get("QUERY_STRING", "")):
            raise BadRequest(gettext("The address contains a NUL character."))
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware


def speak_own_language(get_response: Handler) -> Handler:
    """The language that an account has chosen goes before the browser's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if language := getattr(request.user, "language", ""):
            translation.activate(language)
        return get_response(request)

    return middleware


class ExplainRefusals(MiddlewareMixin):
    """A refusal that no view has a better place for gets a page of its own."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return pages.refused(request, error) if isinstance(error, RefusalError) else None
