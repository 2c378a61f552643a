"""Filters and tags that every template has."""

import re
from datetime import datetime
from html import escape
from typing import Any

from django import forms, template
from django.forms.utils import flatatt
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext

from gradcast.audit import STUDENT_ACTOR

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
    if not interval:
        return "–"
    return gettext("%(low)s to %(high)s") % {
        "low": percent(interval[0]),
        "high": percent(interval[1]),
    }


@register.filter(expects_localtime=True)
def moment(at: datetime) -> str:
    """A date and its time of day, as the reader's language writes them."""
    return gettext("%(date)s, %(time)s") % {"date": date_format(at), "time": f"{at:%H:%M}"}


@register.filter
def actor(name: str) -> str:
    return gettext("the student") if name == STUDENT_ACTOR else name


@register.filter
def without_flags(message: str) -> str:
    """Messages name the command's option in brackets. On a page that is a control instead."""
    return re.sub(r"(?: \(|（)--[a-z-]+( '.*?'| [a-z ]+)?[)）]", "", message)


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
    attributes |= {"aria-label": label} if label else {}
    if type(widget) is forms.Select:
        return _select(field, attributes)
    return field.as_widget(attrs=attributes)


def _select(field: forms.BoundField, attributes: dict[str, Any]) -> SafeString:
    """Django renders a template for each option, which is slow for hundreds of counsellors."""
    widget: Any = field.field.widget
    chosen = widget.format_value(field.value())
    options = "".join(
        f'<option value="{escape(str(value))}"{" selected" * (str(value) in chosen)}>'
        f"{escape(str(label))}</option>"
        for value, label in widget.choices
    )
    named = {"name": field.html_name, "id": field.auto_id} | widget.attrs | attributes
    return format_html(
        "<select{}>{}</select>", flatatt(field.build_widget_attrs(named)), mark_safe(options)
    )
