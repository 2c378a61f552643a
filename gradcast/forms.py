"""Form fields that several apps use."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MinValueValidator

_EARLIEST = date(1950, 1, 1)


class DayInput(forms.DateInput):
    input_type = "date"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%d")


class DayField(forms.DateField):
    """The browser's own date picker, which sends ISO dates in every language."""

    widget = DayInput
    input_formats = ["%Y-%m-%d"]
    default_validators = [MinValueValidator(_EARLIEST)]


def keys_in(texts: Iterable[str]) -> list[int]:
    """The primary keys among what was ticked. Anything else names no row, and is dropped."""
    return [int(text) for text in texts if text.isascii() and text.isdigit() and len(text) < 19]
