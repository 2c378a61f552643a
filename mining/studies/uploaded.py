"""The study `table`: any column of any uploaded table."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from gradcast.accounts.models import Account
from gradcast.encryption import decrypt
from gradcast.errors import RefusalError
from gradcast.frames import each_distinct
from gradcast.importing.uploads import sealed
from gradcast.phrases import Phrase
from gradcast.sheets.reading import read_table
from gradcast.sheets.table import Table
from gradcast.spelling import fold
from graduates.importers.extras import guess_use
from graduates.models import AttributeUse
from mining.models import UploadedTable
from mining.studies.base import Attribute, Study, StudyTable, TargetClass, as_category
from mining.studies.table_cells import read_texts


@transaction.atomic
def receive_table(
    *, file_name: str, data: bytes, sheet: str = "", owner: Account | None = None
) -> UploadedTable:
    return UploadedTable.objects.create(
        file_name=file_name[-255:], content=sealed(data), sheet=sheet, owner=owner
    )


class TableStudy(Study):
    name = "table"
    subjects = _("rows")
    fewest_rows = 4
    how_to_get_targets = _("Choose another target column, or bring more rows.")
    how_to_get_attributes = _("Bring a table with more columns.")

    @cached_property
    def label(self) -> str:  # type: ignore[override]
        if self.options.table is None:
            raise RefusalError(
                Phrase("This study needs a file. Use: gradcast mine FILE --target COLUMN")
            )
        return UploadedTable.objects.values_list("file_name", flat=True).get(pk=self.options.table)

    def classes(self) -> list[TargetClass]:
        return []

    def withheld(self, attributes: Sequence[Attribute]) -> list[Attribute]:
        return []

    def attributes(self) -> list[Attribute]:
        return [
            Attribute(header, header, "number" if values.dtype == float else "category")
            for header, values in self._columns.items()
            if header != self._target
        ]

    def training_table(self, attributes: Sequence[Attribute]) -> StudyTable:
        labels = self._columns[self._target]
        rows = self._columns[labels.notna()]
        notes = [
            Phrase("The target is the column “%(target)s”.", target=self._target),
            *self._table.notes,
        ]
        if unlabelled := len(labels) - len(rows):
            notes.append(
                Phrase(
                    "Left out %(unlabelled)s of the rows, which have no %(target)s.",
                    unlabelled=f"{unlabelled:,}",
                    target=self._target,
                )
            )
        groups = [a.key for a in self.attributes() if guess_use(a.key) == AttributeUse.PROTECTED]
        return StudyTable(
            attributes=list(attributes),
            frame=rows[[each.key for each in attributes]],
            labels=each_distinct(rows[self._target], as_category),
            groups=pd.DataFrame(
                {key: each_distinct(rows[key], as_category) for key in groups}, rows.index
            ),
            notes=notes,
        )

    @cached_property
    def _table(self) -> Table:
        upload = UploadedTable.objects.get(pk=self.options.table or 0)
        target = fold(self.options.target)

        def score(row: list[str]) -> int:
            return int(target in map(fold, row))

        table = read_table(decrypt(upload.content), score, upload.sheet, plain=True).table
        if table.overlong.any():
            raise RefusalError(
                Phrase(
                    "Row %(row)s has more cells than the header. Put quotation marks around "
                    "any value that contains the separator.",
                    row=int(table.row_numbers[table.overlong][0]),
                )
            )
        return table

    @cached_property
    def _target(self) -> str:
        headers, wanted = self._table.headers, self.options.target
        matches = [each for each in headers if fold(each) == fold(wanted)]
        if not matches:
            raise RefusalError(
                Phrase(
                    "There is no column “%(wanted)s”. The table has: %(headers)s.",
                    wanted=wanted,
                    headers=", ".join(headers),
                )
            )
        return wanted if wanted in matches else matches[0]

    @cached_property
    def _columns(self) -> pd.DataFrame:
        columns = {}
        for header in self._table.headers:
            positions, texts = self._table.column(header)
            notes = [] if header in self.options.leave_out else self._table.notes
            columns[header] = (
                read_texts(header, texts, notes).take(positions).reset_index(drop=True)
            )
        return pd.DataFrame(columns)
