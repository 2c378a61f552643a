"""Storing reported outcomes, for both kinds of file that bring them."""

from operator import itemgetter

import pandas as pd
from django.utils import timezone
from django.utils.translation import gettext

from employment import review
from employment.classifying import first_known, read_classified
from employment.importers.cells import StatusCell
from employment.models import (
    Destination,
    Outcome,
    OutcomeClass,
    Source,
    Submission,
    SubmissionState,
)
from employment.models.outcomes import CONTENT, mark_of, marks_on_overwriting
from gradcast.frames import each_distinct, objects, read_frame, with_none
from gradcast.importing.batch import Batch
from gradcast.importing.declaration import Column
from gradcast.importing.history import Step
from gradcast.importing.writer import Writer

STATUS_ALIASES = (
    "就业状态, 就业情况, 就业类别, JYZT, em_status, employment status, outcome, placement status"
)
_KEY = ["student_id", "reported_on"]


def status_column(*more_aliases: str) -> Column:
    return Column("status", StatusCell(), ", ".join([STATUS_ALIASES, *more_aliases]))


def split_status(batch: Batch) -> None:
    """Leave a class's code in `status`, and move an official destination to its own column."""
    rows = batch.rows
    destination = each_distinct(rows["status"], itemgetter(1))
    rows["destination"] = first_known(rows.get("destination", destination), destination)
    rows["status"] = each_distinct(rows["status"], itemgetter(0))


def class_ids(codes: pd.Series, writer: Writer) -> pd.Series:
    classes = pd.DataFrame({"code": codes, "name": codes})
    stored = codes.isin(list(OutcomeClass.objects.values_list("code", flat=True)))
    return writer.share(OutcomeClass, classes.assign(name=codes.where(~stored, None)), "code")


def destination_ids(codes: pd.Series, writer: Writer) -> pd.Series:
    """A new sub-code is stored under its parent, so that what was reported is kept."""
    stored = {each.code: each for each in Destination.objects.all()}
    parents = each_distinct(codes, lambda code: None if code in stored else stored[code[:2]].code)
    rows = pd.DataFrame(
        {
            "code": codes,
            "name": each_distinct(
                codes, lambda c: None if c in stored else f"{stored[c[:2]].name} ({c})"
            ),
            "parent_id": each_distinct(parents, lambda code: stored[code].pk),
        }
    )
    return writer.share(Destination, rows, "code")


def write_reports(
    batch: Batch, writer: Writer, reports: pd.DataFrame, *, is_snapshot: bool = False
) -> None:
    """Store reports that are news. `reports` has `student_id`, `reported_on` and CONTENT.

    A report without a date is dated today, unless it is the student's latest or has arrived
    before: an old file must not overrule what came after it. A snapshot can carry no date, so
    there any earlier report counts as having arrived.
    """
    reports = with_none(reports.reindex(columns=["student_id", "reported_on", *CONTENT]))
    stored = read_classified(
        Outcome.objects.filter(student__among=reports["student_id"].tolist()),
        *("student_id", "reported_on", "dated_on_arrival", "overwritten", "source", *CONTENT),
    )
    latest_date = stored.groupby("student_id")["reported_on"].max().to_dict()
    stored["is_latest"] = stored["reported_on"] == stored["student_id"].map(latest_date)

    undated = reports["reported_on"].isna()
    is_current = _is_among(reports[undated], stored[stored["is_latest"]])
    arrived = stored if is_snapshot else stored[stored["dated_on_arrival"].eq(True)]
    is_old = _is_among(reports[undated], arrived) | _was_overwritten(reports[undated], stored)
    is_old &= ~is_current
    _note(
        batch,
        is_old,
        gettext(
            "These undated outcomes arrived before, and a newer report stands. To make "
            "one count again, import it with a date"
        ),
    )

    today = timezone.localdate()
    news = reports.assign(
        reported_on=reports["reported_on"].where(~undated, today),
        dated_on_arrival=objects((True if each else None for each in undated), reports.index),
    ).drop(index=is_old.index[is_old | is_current])
    # A dated row for today goes before an undated one for the same student.
    news = news.sort_values("dated_on_arrival", na_position="first", kind="stable")
    news = news.drop_duplicates(["student_id", "reported_on"]).sort_index()
    typed = stored[stored["source"] != Source.IMPORT]
    gives_way = _has_key_in(news, typed) & news["dated_on_arrival"].eq(True)
    _note(
        batch,
        gives_way,
        gettext(
            "An outcome was typed in today, and it stands. To replace it, import these with a date"
        ),
    )
    news = news[~gives_way].copy()
    # A report that comes back unchanged, as from an export, keeps the source that it had.
    same_day = stored.merge(news[["student_id", "reported_on"]])
    news["source"] = objects(
        (None if known else Source.IMPORT.value for known in _is_among(news, same_day)), news.index
    )
    is_replacing = _has_key_in(news, same_day) & news["source"].notna()
    replaced = news.loc[is_replacing, _KEY].merge(same_day, "left").to_dict("records")
    news["overwritten"] = objects([None] * len(news), news.index)
    news.loc[is_replacing, "overwritten"] = [marks_on_overwriting(each) for each in replaced]
    if not writer.preview:
        replacing = news[_has_key_in(news, typed) & news["source"].notna()]
        for student, day in replacing[_KEY].to_numpy().tolist():
            outcome = Outcome.objects.get(student=student, reported_on=day)
            review.note_withdrawn(outcome, batch.account)
    step_count = len(writer.steps)
    writer.upsert(Outcome, news, ["student_id", "reported_on"], together=CONTENT)
    if len(writer.steps) > step_count:
        _answer_returned(news, writer.steps[step_count:], writer)
        overtaken = objects(
            (
                latest_date.get(s, day) > day
                for s, day in news[["student_id", "reported_on"]].values
            ),
            news.index,
        )
        _note(
            batch,
            overtaken,
            gettext("A newer report is stored and still counts, so these are history"),
        )


def _was_overwritten(reports: pd.DataFrame, stored: pd.DataFrame) -> pd.Series:
    marked = stored.loc[stored["overwritten"] != "", ["student_id", "overwritten"]]
    pairs = reports.reset_index(names="row").merge(marked).to_dict("records")
    rows = [each["row"] for each in pairs if mark_of(each) in each["overwritten"].split()]
    return pd.Series(reports.index.isin(rows), reports.index)


def _has_key_in(reports: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    keys = set(map(tuple, others[_KEY].to_numpy().tolist()))
    found = [tuple(key) in keys for key in reports[_KEY].to_numpy().tolist()]
    return pd.Series(found, reports.index, dtype=bool)


def _answer_returned(news: pd.DataFrame, steps: list[Step], writer: Writer) -> None:
    """As `review.note_arrived` does, but through the writer, so that undo takes it back."""
    returned = read_frame(review.returned(), "id", "student_id", returned_on="reported_on")
    if returned.empty:
        return
    written = pd.concat(rows[_KEY] for step in steps for rows in (step.created, step.after))
    pairs = news[_has_key_in(news, written)].reset_index(names="row").merge(returned)
    pairs = pairs[pairs["reported_on"] >= pairs["returned_on"]].drop_duplicates("id")
    answered = pairs.set_index("row")[["student_id", "id"]].astype(object)
    if len(answered):
        replaced = answered.assign(state=SubmissionState.REPLACED.value)
        writer.upsert(Submission, replaced, ["student_id", "id"])


def _is_among(reports: pd.DataFrame, stored: pd.DataFrame) -> pd.Series:
    """Which reports repeat a stored one. A bare status repeats any report of its class."""

    def contents(rows: pd.DataFrame) -> list[tuple[object, ...]]:
        cells = rows[["student_id", *CONTENT]].to_numpy().tolist()
        return [tuple(None if cell == "" else cell for cell in row) for row in cells]

    classes = stored[["student_id"]].reindex(columns=["student_id", *CONTENT], fill_value="")
    known = {
        *contents(stored),
        *contents(classes.assign(stated_class_id=stored["outcome_class_id"])),
    }
    return pd.Series([row in known for row in contents(reports)], reports.index, dtype=bool)


def _note(batch: Batch, where: pd.Series, text: str) -> None:
    batch.note_rows(where.astype(bool).reindex(batch.rows.index, fill_value=False), text)
