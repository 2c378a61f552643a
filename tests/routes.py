"""Every route of the site, with an address for each that names real rows."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.urls import URLResolver, get_resolver

from employment.models import Contact, Snapshot, Submission
from gradcast.models import Account, Import, Run, Token
from graduates.models import Share, Student
from mining.models import Advice, Comparison, SavedFilter, TrainedModel
from mining.views.actions import ACTIONS
from partnerships.models import Appraisal, Partnership, Scheme
from postings.models import CareerPage, Link, Posting, Survey

# A route with one of these in it is a route for each of the values.
_VARIANTS = {
    "do/<slug:action>": list(ACTIONS),
    "reports/<slug:name>": list(settings.REPORTS),
    "lists/<slug:name>": ["week", "students"],
    "caseloads/<slug:change>": ["assign", "share", "hand-over"],
}


def routes(student: Student) -> Iterator[tuple[str, str]]:
    """Pairs of a name and an address. Whatever belongs to a student is this student's."""
    rows: dict[str, Any] = {
        "contacts": Contact.objects.filter(student=student),
        "approvals": Submission.objects.filter(student=student),
        "submissions": Submission.objects.filter(student=student),
        "accounts": Account.objects.filter(role="counsellor"),
        "models": TrainedModel.objects.filter(is_published=True),
        "comparisons": Comparison.objects.all(),
        "filters": SavedFilter.objects.all(),
        "imports": Import.objects.all(),
        "runs": Run.objects.all(),
        "advice": Advice.objects.all(),
        "shares": Share.objects.all(),
        "snapshots": Snapshot.objects.all(),
        "tokens": Token.objects.all(),
        "jobs": Posting.objects.all(),
        "postings": Posting.objects.all(),
        "pages": CareerPage.objects.all(),
        "partnerships": Partnership.objects.all(),
        "schemes": Scheme.objects.all(),
        "surveys": Survey.objects.all(),
    }
    keys = {name: each.values_list("pk", flat=True).first() or 0 for name, each in rows.items()}
    keys |= {"students": student.pk, "cohorts": student.cohort_id, "majors": student.major_id}
    fixed = {"<slug:kind>": "awards", "<slug:file_type>": "svg", "<uidb64>": "x", "<token>": "x"}
    fixed["<int:year>"] = str(Appraisal.objects.values_list("year", flat=True).first() or 2020)
    link = Link.objects.order_by("pk").first()
    fixed |= {"<int:posting_pk>": str(keys["jobs"]), "<str:token>": link.token if link else "x"}
    for name, path in _patterns(get_resolver().url_patterns, "/", ""):
        path = re.sub(r"\(\?P<student_id>.*?\)", quote(student.number), path)
        path = re.sub(r"(\w+)/(<int:pk>|\(\?P<pk>.*?\))", lambda m: f"{m[1]}/{keys[m[1]]}", path)
        for mark, value in fixed.items():
            path = path.replace(mark, value)
        mark = next((each for each in _VARIANTS if each in path), "")
        for value in _VARIANTS.get(mark, ()):
            yield f"{name} {value}", path.replace(mark.partition("/")[2], value)
        if not mark:
            yield name, path


def _patterns(patterns: list[Any], prefix: str, namespace: str) -> Iterator[tuple[str, str]]:
    for each in patterns:
        path = prefix + str(each.pattern).strip("^$")
        if path.startswith("/admin/"):
            continue
        if isinstance(each, URLResolver):
            inner = f"{each.namespace}:" if each.namespace else namespace
            yield from _patterns(each.url_patterns, path, inner)
        else:
            yield namespace + each.name, path
