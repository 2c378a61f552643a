"""The report `quality`: what is missing from the records."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Count, Q
from django.utils.translation import gettext, gettext_lazy

from employment.open_outcomes import UNKNOWN
from employment.reports.base import Keys, Report
from employment.reports.tables import Column, Row, Table, share
from gradcast.forms import key_in
from graduates.caseloads import NO_COUNSELLOR

_NO_BAND = Q(summary__professional_grade="", summary__basic_grade="", summary__practical_grade="")
_GAPS = {
    "no_grades": (gettext_lazy("No grades"), Q(summary__failed_courses=None) & _NO_BAND),
    "no_counsellor": (gettext_lazy("No counsellor"), NO_COUNSELLOR),
    "no_outcome": (gettext_lazy("No outcome"), UNKNOWN),
    "no_major": (gettext_lazy("No major"), Q(major=None)),
    "no_contact_details": (gettext_lazy("No email or phone"), Q(email="", phone="")),
}


class QualityReport(Report):
    name = "quality"
    title = gettext_lazy("Data quality")
    purpose = gettext_lazy("Students with no grades, no counsellor or no outcome.")

    def make_tables(self) -> list[Table]:
        counts = {key: Count("pk", filter=test) for key, (_, test) in _GAPS.items()}
        by_major = self.scope.students().counted().values("major_id", "major__name")
        groups: list[Any] = list(
            by_major.annotate(students=Count("*"), **counts).order_by("major__name")
        )
        everyone = sum(group["students"] for group in groups)
        gaps = []
        for key, (label, _) in _GAPS.items() if groups else ():
            count = sum(group[key] for group in groups)
            cells = {"students": count, "share": share(count, everyone)}
            gaps.append(Row(str(label), cells, {"gap": key}))
        students = Column("students", gettext("Students"), where={})
        majors = [
            Row(
                group.pop("major__name") or gettext("No major"),
                group,
                {"major_id": group.pop("major_id")},
            )
            for group in groups
        ]
        each_gap = [Column(key, label, where={"gap": key}) for key, (label, _) in _GAPS.items()]
        return [
            Table(
                "gaps",
                gettext("What is missing"),
                gettext("Students with"),
                [students, Column("share", gettext("Share"), "share")],
                gaps,
                gettext("A student whose counsellor's account is inactive has no counsellor."),
                drawn=["students"],
            ),
            Table("by_major", gettext("By major"), gettext("Major"), [students, *each_gap], majors),
        ]

    def students(self, where: Mapping[str, str]) -> Keys:
        students = self.scope.students().counted()
        if "major_id" in where:
            students = students.filter(major=key_in(where["major_id"]))
        return students.filter(_GAPS[where["gap"]][1] if "gap" in where else Q()).values("pk")
