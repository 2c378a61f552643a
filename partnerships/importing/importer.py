"""The `partnerships` kind: a row for each partnership and year, and a column for each indicator."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import pandas as pd
from django.db.models import Model, Q
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from employment.models import Employer
from gradcast.errors import RefusalError
from gradcast.frames import each_distinct, objects, read_frame, with_none
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import ColumnInFile, Name, Text
from gradcast.importing.dates import Date
from gradcast.importing.declaration import Column, Importer
from gradcast.importing.headers import HeaderMatcher
from gradcast.importing.history import Step
from gradcast.importing.options import LEAVE_OUT, OPEN_COLUMN
from gradcast.importing.writer import Writer
from gradcast.spelling import letters
from graduates.models import College
from partnerships.editing import closed_year, not_their_college
from partnerships.importing.cells import GRADE, KIND, Value, Year
from partnerships.importing.matching import match_partnerships
from partnerships.indicators import IndicatorNames, latest_criteria
from partnerships.models import Appraisal, AppraisalYear, Criterion, Indicator, Partnership, Scheme
from partnerships.models.schemes import MOST_INDICATORS
from partnerships.results import appraisals_for, scheme_of

_DETAILS = ["kind", "starts_on", "ends_on", "our_contact", "their_contact"]
_LONGEST_NAME = 190
# Numbers that measure nothing. A sheet's own total or rank would hand the study its answer.
_NO_INDICATOR = re.compile(
    r"(total|overall|final|weighted)?(score|rank|ranking)|total|(综合|加权|最终|考核)?(总分|总?得分|排名)"
    r"|名次|合计|(employer|company|partner|partnership|project)?(id|code)|.*(编号|代码|电话|手机号?|phone)"
)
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
        return _OWN_COLUMNS + [
            Column(
                each.code,
                self._cell_type(each.code),
                ", ".join(re.sub("[,，]", " ", word) for word in self._names.spellings_of(each)),
            )
            for each in self._names.stored
        ]

    @cached_property
    def _names(self) -> IndicatorNames:
        return IndicatorNames()

    @cached_property
    def _criteria(self) -> dict[str, Criterion]:
        return latest_criteria()

    def _cell_type(self, code: str) -> Value:
        scored = self._criteria.get(code) or Criterion()
        return Value(code=code, unit=scored.unit, is_count=scored.is_count)

    @property
    def _codes(self) -> list[str]:
        return [each.name for each in self.columns[len(_OWN_COLUMNS) :]]

    def wants_open_column(
        self, header: str, texts: list[str], fields: set[str], accept_new: bool
    ) -> bool:
        """Remarks are no indicator. A column of numbers is, though a few cells be mistyped."""
        if not accept_new or _NO_INDICATOR.fullmatch(letters(re.sub("[(（].*", "", header))):
            return False
        values, faults = Value().read_column(ColumnInFile(header, texts))
        return sum(each is not None for each in values) > len(faults)

    def resolve(self, batch: Batch) -> None:
        self._keep_namesakes(batch)
        self._recognise_open_columns(batch)
        rows, self._new = batch.rows, self._new_indicators(batch)
        columns = {code: rows.pop(code) for code in self._codes}
        columns |= {
            code: batch.read(header, self._cell_type(code)) for code, header in self._new.items()
        }
        headers = {code: batch.mapping.fields.get(code) for code in columns} | self._new
        for year, of_year in rows.groupby("year").groups.items():
            for each in scheme_of(year).criteria:
                if header := headers[each.code]:
                    _check_scale(batch, header, each, columns[each.code][of_year])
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

    def _keep_namesakes(self, batch: Batch) -> None:
        """Of two columns that look like one field, the second is a new indicator if it differs."""
        mapping, table, matcher = batch.mapping, batch.table, HeaderMatcher(self)
        for header, target in mapping.targets.items():
            if target != LEAVE_OUT or header in mapping.chosen:
                continue
            first = (found := matcher.match(header)) and mapping.fields.get(found[0])
            texts, is_wanted = table.column(header)[1], batch.options.accept_new
            if (
                first
                and (table.cells(header) != table.cells(first)).any()
                and self.wants_open_column(header, texts, set(), is_wanted)
            ):
                mapping.targets[header], mapping.reasons[header] = OPEN_COLUMN, ""

    def _recognise_open_columns(self, batch: Batch) -> None:
        """A layout is remembered, and the column that it calls new is so only the first time."""
        for header in batch.mapping.open_headers:
            known = self._names.named(header[:_LONGEST_NAME])
            if known and not batch.has(known.code):
                batch.mapping.targets[header] = known.code
                batch.rows[known.code] = batch.read(header, self._cell_type(known.code))

    def _new_indicators(self, batch: Batch) -> dict[str, str]:
        """The header of each, by its code."""
        new: dict[str, str] = {}
        taken = set()
        for header in batch.mapping.open_headers:
            name = header[:_LONGEST_NAME]
            code = self._names.new(name).code
            if self._names.named(name) or self._names.named(code) or letters(code) in taken:
                raise RefusalError(
                    gettext("“%(header)s” is too like another indicator's name. Rename the column.")
                    % {"header": header}
                )
            new[code] = header
            taken.add(letters(code))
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
                % {"names": ", ".join(new.values())}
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
        names = [header[:_LONGEST_NAME] for header in self._new.values()]
        new = pd.DataFrame({"code": list(self._new), "name": names}, dtype=object)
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
        def ids(model: type[Model]) -> list[int]:
            parts = [rows for s in steps if s.model is model for rows in (s.created, s.after)]
            return [pk for rows in parts for pk in rows["id"].tolist()]

        touched = Appraisal.objects.filter(pk__among=ids(Appraisal))
        if closed := touched.filter(year__is_closed=True).first():
            raise RefusalError(closed_year(closed.year_id))
        barred = Partnership.objects.exclude(pk__in=Partnership.objects.editable_by(self.account))
        if barred.filter(Q(pk__among=ids(Partnership)) | Q(appraisals__in=touched)).exists():
            raise RefusalError(not_their_college())

    def export(self, cohort: int | None) -> Iterator[pd.DataFrame]:
        theirs = Appraisal.objects.filter(
            partnership__in=Partnership.objects.editable_by(self.account)
        )
        theirs = theirs.filter(year=cohort) if cohort else theirs
        rows = read_frame(
            theirs.order_by("partnership__employer__name", "partnership__name", "year_id"),
            "values",
            year="year_id",
            employer="partnership__employer__name",
            partnership="partnership__name",
            college="partnership__college__name",
            grade="panel_grade",
            **{name: f"partnership__{name}" for name in _DETAILS},
        )
        values = with_none(pd.DataFrame(rows.pop("values").tolist(), columns=self._codes))
        for code in (code for code, each in self._criteria.items() if each.unit == "%"):
            # Bare, it could not be told from a share when it comes back.
            values[code] = objects(f"{v}%" if v and 0 < v <= 1 else v for v in values[code])
        yield pd.concat([rows, values], axis=1)


def _check_scale(batch: Batch, header: str, criterion: Criterion, values: pd.Series) -> None:
    known = values.dropna()
    off = known[~known.astype(float).between(criterion.lowest, criterion.highest)]
    if off.empty:
        return
    faults = each_distinct(off, criterion.off_the_scale)
    batch.reject(batch.rows.index.to_series().isin(off.index), criterion.code, faults)
    advice = gettext(
        "If “%(header)s” has a scale of its own, change the scheme first, or keep the column as "
        "a new indicator (--map '%(header)s=extra')."
    ) % {"header": header}
    is_common = len(off) > max(len(known) / 4, 1)
    if is_common and not IndicatorNames().named(header) and advice not in batch.notes:
        batch.notes.append(advice)
