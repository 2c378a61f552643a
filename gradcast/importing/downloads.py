"""The sheets that go out: exports, templates, and bad rows to correct."""

import pandas as pd
from django.http import FileResponse, Http404
from django.utils.translation import gettext_noop

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.encryption import decrypt
from gradcast.importing.declaration import Importer, importer_for
from gradcast.importing.history import unpack_frames
from gradcast.importing.models import BadRows, Import
from gradcast.sheets.writing import Sheet, download
from gradcast.spelling import split_aliases


def export_sheet(kind: str, cohort: int | None, account: Account | None) -> Sheet:
    importer = importer_for(kind, account)
    headers = importer.export_headers()
    audit(account, "Exported records", f"{kind}, cohort {cohort}" if cohort else kind)
    return Sheet(kind, headers, (part[headers] for part in importer.export(cohort)))


def template_download(importer: Importer) -> FileResponse:
    columns = [column for column in importer.columns if column.exported]
    blank = Sheet(
        importer.kind,
        importer.export_headers(),
        parts=[],
        text_columns=[column.name for column in columns if column.cell.is_text],
        choices={column.name: values for column in columns if (values := column.cell.allowed())},
    )
    guide = pd.DataFrame(
        (
            column.name,
            "required" if column.required else "optional",
            column.cell.hint,
            "Also found as: " + ", ".join(split_aliases(column.aliases)),
        )
        for column in columns
    )
    headers = ["Column", "Needed", "What to write", "Other headers"]
    return download(
        f"{importer.kind}-template", "xlsx", blank, Sheet("Guide", headers, [guide], width=32)
    )


def bad_rows_sheet(source: Import, account: Account | None) -> Sheet:
    stored = BadRows.objects.filter(source=source).first()
    if stored is None:
        raise Http404
    # The rows go out as they came in, ID numbers included, or they could not be corrected.
    audit(account, gettext_noop("Downloaded an import's bad rows"), source.audit_name)
    rows = unpack_frames(decrypt(stored.content))[1]["rows"]
    return Sheet(source.kind, list(rows.columns), [rows])
