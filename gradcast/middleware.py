from collections.abc import Callable
from urllib.parse import unquote

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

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
            raise BadRequest("The address contains a NUL character.")
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware
