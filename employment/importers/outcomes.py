"""The `outcomes` kind."""

import pandas as pd
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from employment.classifying import classify, first_known, read_classified
from employment.importers import reports
from employment.importers.cells import CodeTable
from employment.models import (
    Destination,
    Employer,
    EmployerSize,
    EmployerType,
    Outcome,
    OutcomeClass,
)
from gradcast.frames import each_distinct, objects
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import Name, Text
from gradcast.importing.dates import Date
from gradcast.importing.declaration import Column
from gradcast.importing.numbers import MonthlySalary
from gradcast.importing.writer import Writer
from graduates.importers.students import (
    NAME_TO_CHECK,
    STUDENT_ID,
    StudentRecordsImporter,
    find_students,
)

_TELLING = ["destination", "status", "employer", "employer_type"]
_DETAILS = ["city", "job_title", "monthly_salary", "feedback"]


class OutcomesImporter(StudentRecordsImporter):
    kind = gettext_noop("outcomes")
    label = _("Outcomes")
    description = _("Where students went: an official destination or a status, and the employer.")
    model = Outcome
    key = ["student", "reported_on"]
    key_description = _("student and report date")
    columns = [
        STUDENT_ID,
        NAME_TO_CHECK,
        Column(
            "destination",
            CodeTable(Destination, gives="code"),
            "BYQXDM, 毕业去向代码, destination code, 毕业去向, 毕业去向名称, 毕业去向类别, "
            "BYQXMC, BYQX, 就业去向, 去向, first destination, graduate destination",
        ),
        reports.status_column(),
        Column(
            "employer",
            Name(model=Employer),
            "单位名称, 就业单位, 就业单位名称, 签约单位, 用人单位, 工作单位, 单位, DWMC, "
            "employer name, company, company name, organisation, organization",
        ),
        Column(
            "employer_type",
            CodeTable(EmployerType),
            "DWXZDM, 单位性质代码, 单位性质, 单位性质名称, 单位类型, DWXZMC, DWXZ, company type, "
            "type of employer",
        ),
        Column(
            "employer_size", CodeTable(EmployerSize), "单位规模, 企业规模, DWGM, company size, size"
        ),
        Column(
            "industry",
            Name(model=Employer, field_name="industry"),
            "单位行业, 行业, 所属行业, 单位所属行业, DWHYMC, DWHY, employer industry, sector",
            exported=False,
        ),
        Column(
            "city",
            Name(model=Outcome, field_name="city"),
            "城市, 工作城市, 就业城市, 单位所在地, 工作地点, DWSZDMC, DWSZD, location, work city",
        ),
        Column(
            "job_title",
            Text(),
            "职位, 岗位, 职位名称, 岗位名称, 工作职位, GZZWLBMC, GZZWLB, position, job, role, "
            "title",
        ),
        Column(
            "monthly_salary",
            MonthlySalary(),
            "月薪, 月收入, 薪资, 薪酬, 工资, 起薪, salary, starting salary, pay, 年薪, "
            "annual salary",
        ),
        Column("feedback", Text(9_000, multiline=True), "反馈, 意见反馈, 意见建议, comments"),
        Column(
            "reported_on",
            Date(),
            "上报日期, 报告日期, 登记日期, 填报日期, report date, date reported, reported, "
            "签约日期, 签约时间, QYRQ, QYSJ, 落实日期, 就业日期, signing date, signed on, date, "
            "日期",
        ),
    ]

    def lacks(self, fields: set[str]) -> list[str]:
        return super().lacks(fields) + ["destination or status"] * (not fields & {*_TELLING})

    def resolve(self, batch: Batch) -> None:
        find_students(batch)
        reports.split_status(batch)
        rows = batch.rows
        today = timezone.localdate()
        batch.reject(
            each_distinct(rows["reported_on"], lambda day: day > today).eq(True),
            "reported_on",
            gettext(
                "This date is in the future. Give the day of the report or of the signing, not "
                "the first day of work."
            ),
        )
        unknown = rows[_TELLING].isna().all(axis=1)
        has_details = rows[[*_DETAILS, "employer_size"]].notna().any(axis=1)
        batch.reject(
            unknown & has_details & batch.is_good,
            "destination" if batch.has("destination") else "status",
            gettext(
                "Give the destination, the status or the employer that these details belong to."
            ),
        )
        by_employer = ~unknown & rows[["destination", "status"]].isna().all(axis=1)
        batch.note_rows(
            by_employer, gettext("With an employer and no destination, taken as employed")
        )
        batch.skip(unknown, gettext("No outcome is given, so it stays as it was"))

    def write(self, batch: Batch, writer: Writer) -> None:
        rows = batch.rows
        stated = reports.class_ids(rows["status"], writer)
        # An export shows the derived status. It must stay derived when the export comes back.
        stated = stated.where(
            rows[_TELLING].notna().sum(axis=1).eq(1) | (stated != _derived(rows)), None
        )
        employers = pd.DataFrame(
            {
                "name": rows["employer"],
                "type_id": rows["employer_type"],
                "size_id": rows["employer_size"],
                "industry": rows["industry"],
            }
        )
        new = rows[["reported_on", *_DETAILS]].assign(
            student_id=rows["student"],
            destination_id=reports.destination_ids(rows["destination"], writer),
            stated_class_id=stated,
            employer_id=writer.share(Employer, employers, "name", only_fill=list(employers)),
            employer_type_id=rows["employer_type"],
            employer_size_id=rows["employer_size"],
        )
        reports.write_reports(batch, writer, new)

    def export_headers(self) -> list[str]:
        is_used = Employer.objects.exclude(industry="").exists()
        return super().export_headers() + ["industry"] * is_used

    def export_part(self, students: list[int]) -> pd.DataFrame:
        outcomes = Outcome.objects.filter(student__among=students)
        rows = read_classified(
            outcomes.order_by("student__number", "reported_on"),
            "reported_on",
            *_DETAILS,
            student_id="student__number",
            destination="destination__code",
            employer="employer__name",
            industry="employer__industry",
            employer_type="employer_type__code",
            employer_size="employer_size__code",
        )
        codes = dict(OutcomeClass.objects.values_list("pk", "code"))
        return rows.assign(status=each_distinct(rows["outcome_class_id"], codes.get))


def _derived(rows: pd.DataFrame) -> pd.Series:
    """The class that each row would have without its status."""
    named = Employer.objects.filter(name__among=rows["employer"].dropna().unique().tolist())

    def known(fact: str) -> pd.Series:
        """The row's own, else the employer's, which another row of the file may be filling in."""
        given = rows[f"employer_{fact}"]
        stored = dict(named.values_list("name", fact))
        in_file = dict(rows[["employer", f"employer_{fact}"]].dropna().to_numpy().tolist())
        usual = (each_distinct(rows["employer"], each.get) for each in (stored, in_file))
        return first_known(given, *usual)

    derived, _ = classify(
        stated=objects([None] * len(rows), rows.index),
        destination=rows["destination"],
        employer_type=known("type"),
        employer_size=known("size"),
    )
    return derived
