"""The `partnerships` kind: a row for each partnership and year, and a column for each indicator."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import pandas as pd
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from employment.models import Employer
from gradcast.errors import RefusalError
from gradcast.frames import each_distinct, objects, read_frame, with_none
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import ColumnInFile, Name, Text
from gradcast.importing.dates import Date
from gradcast.importing.declaration import Column, Importer
from gradcast.importing.history import Step
from gradcast.importing.writer import Writer
from gradcast.spelling import letters
from graduates.models import College
from partnerships.editing import closed_year, not_their_college
from partnerships.importing.cells import GRADE, KIND, Value, Year
from partnerships.importing.matching import match_partnerships
from partnerships.indicators import IndicatorNames, new_code, spellings_of
from partnerships.models import Appraisal, AppraisalYear, Criterion, Indicator, Partnership, Scheme
from partnerships.models.schemes import MOST_INDICATORS
from partnerships.results import appraisals_for, scheme_of

_DETAILS = ["kind", "starts_on", "ends_on", "our_contact", "their_contact"]
_LONGEST_NAME = 190
_OWN_COLUMNS = [
    Column(
        "employer",
        Name(model=Employer),
        "合作企业, 企业名称, 合作单位, 单位名称, 企业, 单位, employer name, company, company name, "
        "enterprise, partner, organisation, organization",
        required=True,
    ),
    Column(
        "year",
        Year(),
        "年度, 年份, 考核年度, 学年, 年, appraisal year, academic year",
        required=True,
    ),
    Column(
        "partnership",
        Name(model=Partnership),
        "合作项目, 项目名称, 合作名称, 项目, partnership name, project, project name, name",
    ),
    Column("kind", KIND, "合作类型, 合作形式, 类型, partnership kind, partnership type, type"),
    Column("college", Name(model=College), "学院, 院系, 所属学院, faculty, school, department"),
    Column("starts_on", Date(), "开始日期, 起始日期, 签约日期, start date, start"),
    Column("ends_on", Date(), "结束日期, 到期日期, 终止日期, end date, end"),
    Column("our_contact", Text(), "校方负责人, 学校负责人, university contact, school contact"),
    Column("their_contact", Text(), "企业负责人, 企业联系人, employer contact, company contact"),
    Column(
        "grade",
        GRADE,
        "评审等级, 考核等级, 评定等级, 考核结果, 等级, panel grade, panel's grade, "
        "review grade, rating",
    ),
]


class PartnershipsImporter(Importer):
    kind = gettext_noop("partnerships")
    label = _("Partnerships")
    description = _("A row for each employer and year, with a column for each indicator.")
    model = Appraisal
    key = ["employer", "partnership", "year"]
    key_description = _("partnership and year")
    open_column_label = _("A new indicator")

    @cached_property
    def columns(self) -> Sequence[Column]:  # type: ignore[override]
        units = dict(Criterion.objects.order_by("scheme").values_list("indicator", "unit"))
        return _OWN_COLUMNS + [
            Column(
                each.code,
                Value(unit=units.get(each.pk)),
                ", ".join(word.replace(",", " ").replace("，", " ") for word in spellings_of(each)),
            )
            for each in Indicator.objects.all()
        ]

    @property
    def _codes(self) -> list[str]:
        return [each.name for each in self.columns[len(_OWN_COLUMNS) :]]

    def wants_open_column(
        self, header: str, texts: list[str], fields: set[str], accept_new: bool
    ) -> bool:
        """Remarks are no indicator. A column of numbers is, though a few cells be mistyped."""
        values, faults = Value().read_column(ColumnInFile(header, texts))
        return accept_new and sum(each is not None for each in values) > len(faults)

    def resolve(self, batch: Batch) -> None:
        rows, self._new = batch.rows, self._new_indicators(batch)
        columns = {code: rows.pop(code) for code in self._codes}
        columns |= {code: batch.read(header, Value()) for code, header in self._new.items()}
        headers = {code: batch.mapping.fields.get(code) for code in columns} | self._new
        for year, of_year in rows.groupby("year").groups.items():
            for each in scheme_of(year).criteria:
                if headers[each.code]:
                    faults = each_distinct(columns[each.code][of_year], each.off_the_scale)
                    faults = faults.reindex(rows.index).fillna("")
                    batch.reject(faults.ne(""), each.code, faults)
        given = [code for code in columns if headers[code]]
        cells = (
            pd.DataFrame({code: columns[code] for code in given}, rows.index).to_numpy().tolist()
        )
        rows["values"] = objects(
            ({c: v for c, v in zip(given, row, strict=True) if v is not None} for row in cells),
            rows.index,
        )
        match_partnerships(batch)
        self._guard_closed_years(batch)

    def _new_indicators(self, batch: Batch) -> dict[str, str]:
        """The header of each, by its code."""
        names = IndicatorNames()
        new: dict[str, str] = {}
        for header in batch.mapping.open_headers:
            name = header[:_LONGEST_NAME]
            if names.find(name) or letters(new_code(name)) in map(letters, new):
                raise RefusalError(
                    gettext("“%(header)s” is too like another indicator's name. Rename the column.")
                    % {"header": header}
                )
            new[new_code(name)] = header
        if new and (self.is_limited or len(self._codes) + len(new) > MOST_INDICATORS):
            raise RefusalError(
                gettext("Only an admin of all colleges can add indicators, and %(most)s at most.")
                % {"most": MOST_INDICATORS}
            )
        if new:
            batch.notes.append(
                gettext(
                    "New indicators, which count in a score once the scheme has them: %(names)s."
                )
                % {"names": ", ".join(new)}
            )
        return new

    def _guard_closed_years(self, batch: Batch) -> None:
        """A row that repeats what is stored changes nothing, so an export may come back."""
        closed = set(AppraisalYear.objects.filter(is_closed=True).values_list("year", flat=True))
        stored = {
            (each.partnership.employer.name, each.partnership.name, each.year_id): each
            for each in appraisals_for(None).filter(year__in=closed)
        }

        def is_change(employer: str, name: str, year: int, grade: str, values: Any) -> bool:
            was = stored.get((employer, name, year))
            is_same = (
                was and grade in (None, was.panel_grade) and values.items() <= was.values.items()
            )
            return year in closed and not is_same

        rows = batch.rows[[*self.key, "grade", "values"]].to_numpy().tolist()
        changes = pd.Series([is_change(*each) for each in rows], batch.rows.index, bool)
        batch.reject(changes, "year", closed_year)

    def write(self, batch: Batch, writer: Writer) -> None:
        rows = batch.rows
        new = pd.DataFrame({"code": list(self._new), "name": list(self._new)}, dtype=object)
        writer.share(Indicator, new, "code")
        years = pd.DataFrame(
            {"year": rows["year"], "scheme_id": Scheme.objects.latest().pk}, dtype=object
        )
        writer.share(AppraisalYear, years, "year", only_fill=["scheme_id"])

        key = ["employer_id", "name"]
        told = rows[_DETAILS].assign(
            employer_id=writer.named(Employer, rows["employer"]),
            name=rows["partnership"],
            college_id=writer.named(College, rows["college"]),
        )
        # Where the rows of one partnership differ, those of its latest year count.
        in_time = told.loc[rows.sort_values("year", kind="stable").index]
        latest = in_time.reset_index().groupby(key, sort=False, as_index=False).last()
        distinct = with_none(latest.set_index("index"))
        ids = writer.upsert(Partnership, distinct, key)
        id_of = dict(zip(map(tuple, distinct[key].to_numpy().tolist()), ids, strict=True))
        appraisals = pd.DataFrame(
            {
                "partnership_id": objects(
                    (id_of[e, n] for e, n in told[key].to_numpy()), rows.index
                ),
                "year_id": rows["year"],
                "values": rows["values"],
                "panel_grade": rows["grade"],
            }
        )
        writer.upsert(Appraisal, appraisals, ["partnership_id", "year_id"])

    def check_reach(self, steps: Sequence[Step]) -> None:
        ids = [
            pk
            for step in steps
            for rows in (step.created, step.after)
            if step.model is Appraisal
            for pk in rows["id"].tolist()
        ]
        touched = Appraisal.objects.filter(pk__among=ids)
        if closed := touched.filter(year__is_closed=True).first():
            raise RefusalError(closed_year(closed.year_id))
        if touched.exclude(partnership__in=Partnership.objects.editable_by(self.account)).exists():
            raise RefusalError(not_their_college())

    def export(self, cohort: int | None) -> Iterator[pd.DataFrame]:
        theirs = Appraisal.objects.filter(
            partnership__in=Partnership.objects.editable_by(self.account)
        )
        theirs = theirs.filter(year=cohort) if cohort else theirs
        rows = read_frame(
            theirs.order_by("partnership__employer__name", "partnership__name", "year"),
            "values",
            year="year_id",
            employer="partnership__employer__name",
            partnership="partnership__name",
            college="partnership__college__name",
            grade="panel_grade",
            **{name: f"partnership__{name}" for name in _DETAILS},
        )
        values = pd.DataFrame(rows.pop("values").tolist(), columns=self._codes)
        yield pd.concat([rows, with_none(values)], axis=1)
