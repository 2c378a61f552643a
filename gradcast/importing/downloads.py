"""The sheets that go out: exports, templates, and bad rows to correct."""

import pandas as pd
from django.http import FileResponse, Http404
from django.utils.translation import gettext, gettext_noop

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.encryption import decrypt
from gradcast.importing.declaration import Importer, importer_for
from gradcast.importing.headers import PROBLEM_HEADER
from gradcast.importing.history import unpack_frames
from gradcast.importing.models import BadRows, Import
from gradcast.phrases import Phrase
from gradcast.sheets.writing import Sheet, download
from gradcast.spelling import fold, split_aliases


def export_sheet(
    kind: str, cohort: int | None, account: Account | None, *, translated: bool = False
) -> Sheet:
    importer = importer_for(kind, account)
    fields = importer.export_headers()
    detail = (
        Phrase("%(kind)s, cohort %(cohort)s", kind=Phrase(kind), cohort=cohort)
        if cohort
        else Phrase(kind)
    )
    audit(account, gettext_noop("Exported records"), detail)
    headers = list(_shown_headers(importer).values()) if translated else fields
    parts = (part[fields] for part in importer.export(cohort))
    return Sheet(kind, headers, parts, count=lambda: importer.count_exported(cohort))


def _shown_headers(importer: Importer) -> dict[str, str]:
    """A field keeps its name where one of the office's own columns has taken its label."""
    own = set(map(fold, importer.known_open_columns()))
    labels = {each.name: each.label for each in importer.columns if fold(each.label) not in own}
    return {field: labels.get(field, field) for field in importer.export_headers()}


def template_download(importer: Importer) -> FileResponse:
    shown = _shown_headers(importer)
    columns = {shown[column.name]: column for column in importer.columns if column.exported}
    blank = Sheet(
        importer.kind,
        list(shown.values()),
        parts=[],
        text_columns=[header for header, column in columns.items() if column.cell.is_text],
        choices={header: values for header, c in columns.items() if (values := c.cell.allowed())},
    )
    guide = pd.DataFrame(
        (
            header,
            gettext("required") if column.required else gettext("optional"),
            str(column.cell.hint),
            gettext("Also found as: %(aliases)s")
            % {"aliases": ", ".join(split_aliases(column.aliases))},
        )
        for header, column in columns.items()
    )
    headers = [
        gettext("Column"),
        gettext("Needed"),
        gettext("What to write"),
        gettext("Other headers"),
    ]
    return download(
        f"{importer.kind}-template",
        "xlsx",
        blank,
        Sheet(gettext("Guide"), headers, [guide], width=32),
    )


def bad_rows_sheet(source: Import, account: Account | None) -> Sheet:
    stored = BadRows.objects.filter(source=source).first()
    if stored is None:
        raise Http404
    # The rows go out as they came in, ID numbers included, or they could not be corrected.
    audit(account, gettext_noop("Downloaded an import's bad rows"), source.audit_name)
    rows = unpack_frames(decrypt(stored.content))[1]["rows"]
    headers = [gettext(PROBLEM_HEADER) if each == PROBLEM_HEADER else each for each in rows.columns]
    return Sheet(source.kind, headers, [rows])
