"""An import's report as lines for a terminal."""

import re
from collections.abc import Iterator

from gradcast.importing.declaration import importer_for
from gradcast.importing.models import COUNTS, Import
from gradcast.importing.options import LEAVE_OUT, OPEN_COLUMN

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_CHANGES_PRINTED = 20


def report_lines(source: Import) -> Iterator[str]:
    return (_CONTROL.sub(" ", line) for line in _lines(source))


def _lines(source: Import) -> Iterator[str]:
    report = source.report
    columns = report.get("columns", [])
    groups = {OPEN_COLUMN: importer_for(source.kind).open_column_label, LEAVE_OUT: "Left out"}
    if read := [f"{c['header']} → {c['field']}" for c in columns if c["field"] not in groups]:
        yield f"Columns: {', '.join(read)}"
    for target, label in groups.items():
        if headers := [c["header"] for c in columns if c["field"] == target]:
            yield f"{label}: {', '.join(headers)}"
    yield from report.get("notes", [])
    if report.get("absent"):
        named = ", ".join(report["absent"][:_CHANGES_PRINTED])
        yield f"{report['absent_count']:,} of the cohort's students are not in the file: {named}"

    changes = report.get("changes", [])
    for change in changes[:_CHANGES_PRINTED]:
        old, new = change["old"] or "(empty)", change["new"] or "(empty)"
        yield f"{change['record']}, {change['field']}: {old} → {new}"
    if len(changes) > _CHANGES_PRINTED:
        yield "More changes are listed on the import's page."

    problems = report.get("problems", [])
    for problem in problems:
        column = f", column “{problem['column']}”" if problem["column"] else ""
        value = f", value “{problem['value'][:80]}”" if problem["value"] else ""
        yield f"Row {problem['row']}{column}{value}: {problem['remedy']}"
    if unlisted := report.get("problem_count", 0) - len(problems):
        yield f"And {unlisted:,} more. --bad-rows FILE.xlsx writes them all."


def counts_line(source: Import) -> str:
    return ", ".join(f"{source.counts[name]:,} {name}" for name in COUNTS) + "."
