"""Filters and tags that every template has."""

import re
from typing import Any

from django import forms, template
from django.utils.safestring import SafeString

register = template.Library()


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    """Never rounds a chance to certainty."""
    if not isinstance(share, int | float):
        return "–"
    step = 10.0**-decimals
    if 0 < share * 100 < step / 2:
        return f"<{step:g}%"
    if 100 - step / 2 <= share * 100 < 100:
        return f">{100 - step:g}%"
    return f"{share:.{decimals}%}"


@register.filter
def percent_range(interval: list[float] | None) -> str:
    return f"{percent(interval[0])} to {percent(interval[1])}" if interval else "–"


@register.filter
def without_flags(message: str) -> str:
    """Messages name the command's option in brackets. On a page that is a control instead."""
    return re.sub(r" \(--[a-z-]+( '.*?'| [a-z ]+)?\)", "", message)


@register.filter
def share_of(part: float, whole: float) -> float:
    return part / whole if whole else 0


@register.filter
def css_percent(share: float) -> str:
    return f"{share * 100:.2f}%"


@register.filter
def control(field: forms.BoundField, label: str = "") -> SafeString:
    """A form field's widget in the site's style. `label` names one that shows none."""
    widget = field.field.widget
    style = "form-select" if isinstance(widget, forms.Select) else "form-control"
    if isinstance(widget, forms.CheckboxInput):
        style = "form-check-input"
    attributes: dict[str, Any] = {"class": f"{style} is-invalid" if field.errors else style}
    return field.as_widget(attrs=attributes | ({"aria-label": label} if label else {}))
