"""The API's one error shape: {"error": {"code", "message", "fields"}}."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404
from django.utils.translation import gettext
from rest_framework import exceptions, views
from rest_framework.request import Request
from rest_framework.response import Response

from gradcast.errors import RefusalError

_DEEP = 200


class Conflict(exceptions.APIException):
    status_code = 409
    default_code = "refused"


def error_body(code: str, message: str, fields: Any = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RefusalError):
        error = Conflict(str(error))
    elif isinstance(error, ValidationError):
        error = exceptions.ValidationError(error.messages)
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    elif isinstance(error, RecursionError) and _may_be_deep(context["request"]):
        error = exceptions.ParseError(gettext("The JSON is nested too deeply."))
    response = views.exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        fields = _flatten(error.detail)
        message = " ".join(f"{name}: {' '.join(texts)}" for name, texts in fields.items())
        response.data = error_body("invalid", message, fields)
    else:
        detail = response.data["detail"]
        response.data = error_body(detail.code, _encodable(detail))
    return response


def _may_be_deep(request: Request) -> bool:
    return "json" in request.content_type and sum(map(request.body.count, b"[{")) > _DEEP


def _encodable(text: object) -> str:
    """A message may quote the call, and JSON can carry half a character, which UTF-8 cannot."""
    return str(text).encode(errors="backslashreplace").decode()


def _flatten(detail: Any, name: str = "") -> dict[str, list[str]]:
    if isinstance(detail, list) and any(isinstance(each, dict) for each in detail):
        detail = dict(enumerate(detail))
    if not isinstance(detail, dict):
        return {name or "non_field_errors": list(map(_encodable, detail))}
    flat: dict[str, list[str]] = {}
    for key, inner in detail.items():
        flat |= _flatten(inner, _encodable(f"{name}.{key}" if name else key))
    return flat
