"""Form fields that several apps use."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MinValueValidator

_KEY = re.compile("[0-9]{1,18}")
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
    return [int(text) for text in texts if _KEY.fullmatch(text)]


def key_in(text: str) -> int | None:
    """A primary key from an address, or None for empty text. Raises ValueError for the rest."""
    if text and not _KEY.fullmatch(text):
        raise ValueError(text)
    return int(text) if text else None
