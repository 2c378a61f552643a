"""The `summary` kind: the roster, the bands and the status in one table."""

import pandas as pd
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from employment.importers import reports
from employment.importers.cells import ABILITY, BAND
from employment.models import GivenSummary, Summary
from employment.models.summaries import NUMBER_BEHIND
from gradcast.frames import each_distinct, read_frame
from gradcast.importing.batch import Batch
from gradcast.importing.declaration import Column
from gradcast.importing.writer import Writer
from graduates.importers.roster import GraduatesImporter


class SummaryImporter(GraduatesImporter):
    kind = gettext_noop("summary")
    label = _("Summary")
    description = _(
        "Everything in one table: a row for each student, with a status if it is known."
    )
    columns = [
        *GraduatesImporter.columns,
        Column(
            "professional_grade",
            BAND,
            "专业课成绩, 专业成绩, Pro_course, professional course grades, professional grades",
        ),
        Column(
            "basic_grade",
            BAND,
            "公共基础课成绩, 基础课成绩, 公共课成绩, Pub_course, public basic course score, "
            "basic grades",
        ),
        Column(
            "practical_grade",
            BAND,
            "实践课成绩, 实践成绩, Pra_course, practical course grades, practical grades",
        ),
        Column("competition_ability", ABILITY, "竞赛能力, co_ability, competitive ability"),
        reports.status_column("毕业去向, BYQXDM, BYQXMC, BYQX, 就业去向, destination"),
    ]

    def resolve(self, batch: Batch) -> None:
        super().resolve(batch)
        reports.split_status(batch)

    def write(self, batch: Batch, writer: Writer) -> None:
        rows = batch.rows
        students = self.write_students(batch, writer)
        self._write_bands(batch, writer, students)
        known = rows[rows[["status", "destination"]].notna().any(axis=1)]
        statuses = pd.DataFrame(
            {
                "student_id": students[known.index],
                "destination_id": reports.destination_ids(known["destination"], writer),
                "stated_class_id": reports.class_ids(known["status"], writer),
            }
        )
        reports.write_reports(batch, writer, statuses, is_snapshot=True)

    def _write_bands(self, batch: Batch, writer: Writer, students: pd.Series) -> None:
        given = batch.rows[list(NUMBER_BEHIND)]
        stored = _summaries(batch.rows["student"].dropna().tolist())
        stored = stored.reindex(students).set_axis(given.index)
        # What the summary already shows is no news: it may be this product's own export.
        differs = given.notna() & (given != stored[list(NUMBER_BEHIND)])
        from_records = stored[[f"{band} from records" for band in NUMBER_BEHIND]].eq(True)
        from_records = from_records.set_axis(given.columns, axis=1)
        overruled = (differs & from_records).any(axis=1)
        batch.note_rows(
            overruled, gettext("The student's grades or awards give another band, and they count")
        )
        is_new = batch.rows["student"].isna()
        # A row with news is stored whole: "weak" is shown for no awards only until then.
        given = given.where(differs | ~from_records, None)
        news = given.assign(student_id=students)[differs.any(axis=1) | is_new]
        writer.upsert(GivenSummary, news, ["student_id"])

    def export_part(self, students: list[int]) -> pd.DataFrame:
        rows = super().export_part(students)
        summaries = _summaries(students).reindex(rows.index)
        return pd.concat([rows, summaries[[*NUMBER_BEHIND, "status"]]], axis=1)


def _summaries(students: list[int]) -> pd.DataFrame:
    """Each band as the export shows it: the number where a summary file gave one."""
    rows = read_frame(
        Summary.objects.filter(student__among=students),
        *("pk", *NUMBER_BEHIND, *NUMBER_BEHIND.values()),
        status="outcome_class__code",
        **{f"given {band}": f"student__given__{band}" for band in NUMBER_BEHIND},
    ).set_index("pk")
    for band, number in NUMBER_BEHIND.items():
        is_given = each_distinct(rows[number], "{:g}".format).fillna("") == rows[f"given {band}"]
        is_given &= rows[number].notna()
        rows[f"{band} from records"] = rows[number].fillna(0).gt(0) & ~is_given
        rows[band] = rows[band].where(~is_given, rows[f"given {band}"])
    return rows
