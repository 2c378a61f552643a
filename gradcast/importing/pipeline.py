"""The one path from a file to records: read, map, check, compare, write, remember."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from gradcast.audit import audit
from gradcast.change_clock import note_students_left
from gradcast.encryption import decrypt, encrypt
from gradcast.errors import RefusalError
from gradcast.importing.batch import SOURCE, Batch
from gradcast.importing.cell_types import mask_long_numbers
from gradcast.importing.changes import count_changes, list_changes
from gradcast.importing.declaration import Importer, importer_for
from gradcast.importing.headers import (
    PROBLEM_HEADER,
    PROBLEM_HEADERS,
    HeaderMatcher,
    layout_signature,
    map_columns,
)
from gradcast.importing.history import Step, pack_frames
from gradcast.importing.models import BadRows, Import, ImportState, ImportStep, Layout
from gradcast.importing.options import Options
from gradcast.importing.order import let_earlier_imports_end
from gradcast.importing.undo import undo_steps
from gradcast.importing.writer import Writer
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.sheets.reading import WhichSheetError, read_table
from gradcast.sheets.table import Table

# The sheet of bad rows has them all.
PROBLEMS_LISTED = 5_000
# UTF-8's byte-order mark, as it reads in cp1252 and in GB18030.
_GARBLED_MARKS = ("ï»¿", "锘")


@dataclass
class Report:
    """Everything that a person needs to judge an import. Stored as JSON."""

    faults: list[str] = field(default_factory=list)
    questions: dict[str, str] = field(default_factory=dict)
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    columns: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    absent_count: int = 0
    absent: list[str] = field(default_factory=list)
    problem_count: int = 0
    problems: list[dict[str, Any]] = field(default_factory=list)
    tables: list[dict[str, Any]] = field(default_factory=list)
    changes: list[dict[str, str]] = field(default_factory=list)
    # Such a file is deleted once it is applied, or else with the next daily jobs.
    names_erased: bool = False

    @property
    def obstacles(self) -> list[str]:
        return [*self.faults, *self.questions.values()]


class _RefusedError(Exception):
    """Leaves the transaction, so that the report can be kept although the run fails."""


def process(work: Work, import_id: int, apply: bool) -> None:
    """The job that previews an import, or applies it."""
    if apply:
        let_earlier_imports_end(work)
    source = Import.objects.get(pk=import_id)
    importer, options = importer_for(source.kind, source.owner), Options(**source.options)
    work.result = {"import": source.pk}
    report = Report()

    work.report(0.05, Phrase("Reading the file"))
    table = _read(source, importer, options, report)
    work.report(
        0.3, Phrase("Checking and writing the rows") if apply else Phrase("Checking the rows")
    )
    batch = None
    try:
        with work.committing():
            source.refresh_from_db(fields=["state"])
            if not source.is_pending:
                raise RefusalError(Phrase("This import has already been applied."))
            source.stored_file()  # An erasure may have taken it since it was read.
            batch = _check(importer, table, options, report) if table else None
            acceptable = _is_acceptable(batch, options, report)
            writer = Writer(
                importer.model, preview=not (apply and acceptable), limited=importer.is_limited
            )
            source.counts = _compare(importer, batch, writer, report)
            if not acceptable:
                raise _RefusedError
            if apply and batch:
                work.report(0.8, Phrase("Updating summaries and forecasts"))
                _remember(source, importer, batch, writer.steps)
                importer.announce(writer.steps)
                audit(work.run.owner, gettext_noop("Applied an import"), source.audit_name)
            _save(source, ImportState.APPLIED if apply else ImportState.PREVIEWED, report, batch)
    except _RefusedError:
        _save(source, ImportState.REFUSED, report, batch)
        raise RefusalError(_why_refused(source, report)) from None


def undo(work: Work, import_id: int) -> None:
    """The job that takes an applied import back."""
    let_earlier_imports_end(work)
    work.report(0.1, Phrase("Restoring the earlier values"))
    with work.committing():
        source = Import.objects.get(pk=import_id)
        work.result = {"import": source.pk}
        if source.state != ImportState.APPLIED:
            raise RefusalError(Phrase("Only an import that is applied can be undone."))
        steps = [Step.unpack(bytes(step.content)) for step in source.steps.order_by("pk")]
        importer = importer_for(source.kind, work.run.owner)
        importer.check_reach(steps)
        source.report["undo"] = asdict(undo_steps(steps))
        work.report(0.8, Phrase("Updating summaries and forecasts"))
        importer.announce(steps)
        note_students_left()
        audit(work.run.owner, gettext_noop("Undid an import"), source.audit_name)
        source.state, source.undone_at = ImportState.UNDONE, timezone.now()
        source.save(update_fields=["state", "undone_at", "report"])


def _read(source: Import, importer: Importer, options: Options, report: Report) -> Table | None:
    if options.accept_new and importer.is_limited:
        report.faults.append(
            gettext(
                "New attributes and classes bear on every college, so only an admin of all "
                "colleges can accept them."
            )
        )
        return None
    data = decrypt(source.stored_file().content)
    layouts = Layout.objects.filter(kind=source.kind).values_list("mapping", flat=True)
    chosen = [*options.mapping, *(header for layout in layouts for header in layout)]
    try:
        reading = read_table(data, HeaderMatcher(importer, chosen).score, options.sheet)
    except WhichSheetError as question:
        report.sheets, report.questions["sheet"] = question.names, str(question)
        return None
    except RefusalError as refusal:
        report.faults.append(str(refusal))
        return None
    report.sheet, report.sheets = reading.sheet, reading.sheets
    if reading.table.headers and reading.table.headers[0].startswith(_GARBLED_MARKS):
        report.faults.append(
            gettext(
                "The file's text is garbled: it is UTF-8 that was opened as another "
                "encoding and saved again. Import the original, or open that as UTF-8."
            )
        )
        return None
    # In a file without a header, someone's record stands in for it.
    if any(header != mask_long_numbers(header) for header in reading.table.headers):
        report.faults.append(
            gettext("The file has no header. Add a first row that names the columns.")
        )
        return None
    return reading.table


def _check(importer: Importer, table: Table, options: Options, report: Report) -> Batch | None:
    layout = Layout.objects.filter(kind=importer.kind, signature=layout_signature(table.headers))
    remembered = layout.values_list("mapping", flat=True).first() or {}
    mapping = map_columns(importer, table, options, remembered)
    batch = Batch(importer, table, mapping, options)
    report.faults += mapping.faults
    if mapping.faults:
        importer.screen(batch)
    else:
        importer.resolve(batch)
        batch.settle_repeats(importer.key, str(importer.key_description))
    report.names_erased = not batch.may_be_kept
    report.notes, report.questions = batch.notes, batch.questions
    report.absent, report.absent_count = batch.absent, batch.absent_count
    report.columns = [
        {
            "header": header,
            "field": target,
            "reason": mapping.reasons.get(header, ""),
            "sample": batch.sample(header) if batch.may_be_kept else [],
        }
        for header, target in mapping.targets.items()
    ]
    return None if mapping.faults else batch


def _is_acceptable(batch: Batch | None, options: Options, report: Report) -> bool:
    if batch is None or report.obstacles:
        return False
    return not batch.bad_row_count or (options.skip_bad_rows and not batch.rows.empty)


def _compare(
    importer: Importer, batch: Batch | None, writer: Writer, report: Report
) -> dict[str, int]:
    """Pass the good rows to the writer, and count what it makes of them."""
    if batch is None:
        return {}
    importer.write(batch, writer)
    report.tables, report.changes = count_changes(writer.steps), list_changes(writer.steps)
    new, touched = len(writer.new_rows), writer.changed_rows.nunique()
    return {
        "new": new,
        "changed": touched - new,
        "unchanged": len(batch.rows) - touched,
        "bad": batch.bad_row_count,
    }


def _remember(source: Import, importer: Importer, batch: Batch, steps: list[Step]) -> None:
    for step in steps:
        ImportStep.objects.create(source=source, content=step.pack())
    if not batch.may_be_kept:
        source.stored_file().delete()
    # A layout would read every college's files.
    if batch.options.mapping and not importer.is_limited:
        chosen = {h: batch.mapping.targets[h] for h in batch.mapping.chosen}
        signature = layout_signature(batch.table.headers)
        Layout.objects.update_or_create({"mapping": chosen}, kind=source.kind, signature=signature)


def _save(source: Import, state: ImportState, report: Report, batch: Batch | None) -> None:
    BadRows.objects.filter(source=source).delete()
    if batch and batch.bad_row_count:
        problems = batch.problems()
        report.problem_count = len(problems)
        report.problems = problems.head(PROBLEMS_LISTED).drop(columns=SOURCE).to_dict("records")
        packed = pack_frames({}, rows=_bad_rows(batch.table, problems))
        BadRows.objects.create(source=source, content=encrypt(packed))
    Import.objects.filter(pk=source.pk, applied_at=None).update(
        state=state,
        counts=source.counts,
        report=asdict(report),
        applied_at=timezone.now() if state == ImportState.APPLIED else None,
    )


def _bad_rows(table: Table, problems: pd.DataFrame) -> pd.DataFrame:
    advice: dict[int, str] = {}
    row_named = gettext("Row %(row)s.")
    for source, column, remedy in problems[[SOURCE, "column", "remedy"]].to_numpy().tolist():
        lead = advice.get(source) or row_named % {"row": table.row_numbers[source]}
        advice[source] = f"{lead} {column}: {remedy}" if column else f"{lead} {remedy}"
    sources = np.array(list(advice))
    cells = {
        header: table.cells(header)[sources]
        for header in table.headers
        if header not in PROBLEM_HEADERS
    }
    return pd.DataFrame(cells | {PROBLEM_HEADER: list(advice.values())}, dtype=object)


def _why_refused(source: Import, report: Report) -> str:
    bad = source.counts.get("bad", 0)
    reason = " ".join(report.obstacles) or (
        Phrase(
            "1 of its rows is bad. Correct them, or import the others without them "
            "(--skip-bad-rows)."
        )
        if bad == 1
        else Phrase(
            "%(count)s of its rows are bad. Correct them, or import the others without "
            "them (--skip-bad-rows).",
            count=f"{bad:,}",
        )
    )
    return Phrase("The file was refused, and nothing was changed. %(reason)s", reason=reason)
