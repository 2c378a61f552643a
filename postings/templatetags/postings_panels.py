from collections.abc import Iterable

from django import template
from django.template.loader import render_to_string

from graduates.models import Major
from postings.models import Posting

register = template.Library()


@register.simple_tag
def skills_panel(majors: Major | Iterable[Major] | None) -> str:
    if not majors or not Posting.objects.open().exists():
        return ""
    listed = [majors] if isinstance(majors, Major) else majors
    return render_to_string("postings/skills_panel.html", {"majors": listed})
