"""Forms that open in a dialog over a page, or as a page of their own without script."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from gradcast.errors import RefusalError

Form = TypeVar("Form", bound=forms.BaseForm)


class Secret(str):
    """An answer to show in the dialog itself: a flash message would put it in a cookie."""


def answer_form(
    request: HttpRequest,
    form: Form,
    apply: Callable[[Form], str | HttpResponseBase],
    *,
    back: str,
    about: object = "",
) -> HttpResponseBase:
    """Show a form that has a `title` and a `button`, or apply it and say what came of that."""
    in_dialog = bool(getattr(request, "htmx", False))
    context: dict[str, Any] = {"form": form, "about": about, "back": back, "in_dialog": in_dialog}
    # In a template, `form.title` would be a field of that name.
    context["dialog_title"] = form.title  # type: ignore[attr-defined]
    try:
        answer = apply(form) if form.is_valid() else None
    except (RefusalError, ValidationError) as refusal:
        answer = None
        form.add_error(None, refusal if isinstance(refusal, ValidationError) else str(refusal))
    if answer is None or isinstance(answer, Secret):
        template = "parts/dialog_form.html" if in_dialog else "parts/form_page.html"
        return render(request, template, context | {"secret": answer})
    if not isinstance(answer, str):
        return HttpResponseClientRedirect(answer["Location"]) if in_dialog else answer
    messages.success(request, answer)
    return trigger_client_event(HttpResponse(status=204), "saved") if in_dialog else redirect(back)
