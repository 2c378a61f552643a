"""A file's rows on their way to becoming records, with what is wrong with them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import QuerySet
from django.utils.translation import gettext

from gradcast.encryption import mask
from gradcast.frames import each_distinct, objects
from gradcast.importing.cell_types import CellType, ColumnInFile
from gradcast.importing.declaration import Importer
from gradcast.importing.headers import Mapping
from gradcast.importing.options import Options
from gradcast.sheets.table import Table, name_rows, rows_wording

# The column of `Batch.rows` that says which of the table's rows a record came from.
SOURCE = "_source"
_ABSENT_LISTED = 1_000


class Batch:
    """`rows` has a column for each of the importer's fields, with None where there is no value.

    An importer may turn one row into several, as for a team's award. If any of them is bad,
    the whole row is.
    """

    def __init__(
        self, importer: Importer, table: Table, mapping: Mapping, options: Options
    ) -> None:
        self.table, self.mapping, self.options = table, mapping, options
        self.account = importer.account
        # Whether the file may stay once it is applied, and be quoted in its report.
        self.may_be_kept = True
        self.notes: list[str] = list(table.notes)
        self.questions: dict[str, str] = {}
        self.absent: list[str] = []
        self.absent_count = 0
        self._cell_types: dict[str, CellType] = {}
        self._problems: list[pd.DataFrame] = []
        self._is_bad = np.zeros(len(table.row_numbers), dtype=bool)
        self._is_unquotable = np.zeros_like(self._is_bad)

        self._add_problems(
            np.flatnonzero(table.overlong),
            "",
            gettext(
                "The row has more cells than the header. Put quotation marks around any "
                "value that contains the separator."
            ),
        )
        self.rows = pd.DataFrame({SOURCE: np.arange(len(table.row_numbers))})
        nothing = objects([None] * len(self.rows))
        for column in importer.columns:
            header = mapping.fields.get(column.name)
            self.rows[column.name] = nothing if header is None else self.read(header, column.cell)
            if header is not None and column.required:
                self.require(column.name)

    def read(self, header: str, cell_type: CellType) -> pd.Series:
        """The values of one of the table's columns, a value for each of its rows."""
        self._cell_types[header] = cell_type
        positions, texts = self.table.column(header)
        column = ColumnInFile(header, texts, self.options, self.questions, self.notes)
        values, faults = cell_type.read_column(column)
        if faults:
            faulty = np.flatnonzero(np.isin(positions, list(faults)))
            self._add_problems(faulty, header, [faults[each] for each in positions[faulty]])
        return pd.Series(objects(values).to_numpy()[positions], dtype=object)

    def has(self, field: str) -> bool:
        return field in self.mapping.fields

    def require(self, field: str, remedy: str = "") -> None:
        """Reject rows with no value in a field, unless its cell has been faulted already."""
        header = self.mapping.fields.get(field, "")
        faulted = [part[SOURCE][part["column"] == header] for part in self._problems]
        reported = self.rows[SOURCE].isin(pd.concat(faulted) if faulted else [])
        self.reject(
            self.rows[field].isna() & ~reported,
            field,
            remedy or gettext("This cell must be filled."),
        )

    def reject(
        self, where: pd.Series, field: str, remedy: str | pd.Series | Callable[[Any], str]
    ) -> None:
        """Mark rows as bad. A function makes the remedy from the row's value of `field`."""
        if where.any():
            rows = self.rows[where]
            if callable(remedy):
                remedy = each_distinct(rows[field], remedy)
            remedies = remedy if isinstance(remedy, str) else remedy[rows.index]
            self._add_problems(rows[SOURCE], self.mapping.fields.get(field, ""), remedies)

    def list_absent(self, records: QuerySet[Any]) -> None:
        """Name stored records that one would expect in this file. They are left as they are."""
        self.absent = [str(record) for record in records[:_ABSENT_LISTED]]
        self.absent_count = records.count() if self.absent else 0

    def note_rows(self, where: pd.Series, text: str) -> None:
        if where.any():
            sources = np.unique(self.rows[SOURCE][where])
            rows = name_rows(self.table.row_numbers[sources])
            self.notes.append(gettext("%(note)s: %(rows)s.") % {"note": text, "rows": rows})

    def skip(self, where: pd.Series, why: str) -> None:
        """Pass over rows that say nothing. Bad rows stay bad."""
        where = where & self.is_good
        self.note_rows(where, why)
        self.rows = self.rows[~where]

    def forget(self, where: pd.Series, why: str) -> None:
        """Pass over rows, good or bad, of which nothing may be stored or quoted."""
        self.may_be_kept &= not where.any()
        self._is_unquotable[self.rows[SOURCE][where].to_numpy(dtype=int)] = True
        self.note_rows(where, why)
        self.rows = self.rows[~where]

    @property
    def is_good(self) -> pd.Series:
        return pd.Series(~self._is_bad[self.rows[SOURCE].to_numpy()], index=self.rows.index)

    @property
    def bad_row_count(self) -> int:
        return int((self._is_bad & ~self._is_unquotable).sum())

    def settle_repeats(self, key: Sequence[str], key_description: str) -> None:
        """Keep the good rows: one of each exact repeat, and none that contradict each other."""
        rows = self.rows[self.is_good] if self.bad_row_count else self.rows
        repeated = rows[rows.duplicated(list(key), keep=False)]
        if len(repeated):
            is_copy = repeated.drop(columns=SOURCE).apply(_comparable).duplicated()
            record = repeated.groupby(list(key), dropna=False, sort=False).ngroup()
            clashing = record[record.isin(record[~is_copy][lambda ids: ids.duplicated()])]
            self._reject_clashes(repeated[SOURCE][clashing.index], clashing, key_description)
            copies = pd.Series(self.rows.index.isin(repeated.index[is_copy]), self.rows.index)
            self.skip(copies, gettext("Skipped exact repeats of earlier rows"))
        if self.bad_row_count:
            self.rows = self.rows[self.is_good]

    def _reject_clashes(self, sources: pd.Series, record: pd.Series, what: str) -> None:
        numbers = self.table.row_numbers[sources.to_numpy()]
        rows_of: dict[int, dict[int, None]] = defaultdict(dict)
        for each, number in zip(record.tolist(), numbers.tolist(), strict=True):
            rows_of[each][number] = None
        translated = cache(gettext)
        advice = gettext(
            "%(rows)s: the same %(what)s with different values. Keep one, or make them agree."
        )
        remedies = {}
        for each, rows in rows_of.items():
            template, values = rows_wording(sorted(rows))
            named = (translated(template) % values).capitalize()
            remedies[each] = advice % {"rows": named, "what": what}
        header = next(iter(self._cell_types), "")
        self._add_problems(sources, header, record.map(remedies))

    def _add_problems(self, sources: Any, header: str, remedies: Any) -> None:
        sources = np.asarray(sources)
        if not len(sources):
            return
        self._is_bad[sources] = True
        values = objects(self.table.cells(header)[sources] if header else [""] * len(sources))
        if header in self._cell_types:
            values = each_distinct(values, self._cell_types[header].shown)
        problems = {
            SOURCE: sources,
            "row": self.table.row_numbers[sources],
            "column": header,
            "value": values.to_numpy(),
            "remedy": remedies if isinstance(remedies, str) else list(remedies),
        }
        self._problems.append(pd.DataFrame(problems))

    def problems(self) -> pd.DataFrame:
        if not self._problems:
            return pd.DataFrame(columns=[SOURCE, "row", "column", "value", "remedy"])
        problems = pd.concat(self._problems)
        problems = problems[~self._is_unquotable[problems[SOURCE].to_numpy(dtype=int)]]
        return problems.drop_duplicates().sort_values("row", kind="stable")

    def sample(self, header: str) -> list[str]:
        """A few of a column's values, for the mapping. Any long number may be an ID number."""
        texts = [text for text in self.table.column(header)[1][:4] if text][:3]
        if header in self._cell_types:
            texts = [self._cell_types[header].shown(text) for text in texts]
        return [mask(text) if sum(map(str.isdigit, text)) >= 15 else text[:40] for text in texts]


def _comparable(values: pd.Series) -> pd.Series:
    """A number for each distinct value, even where the values are dicts."""
    filled = values.dropna()
    if len(filled) and isinstance(filled.iloc[0], dict):
        values = values.map(repr)
    return pd.Series(pd.factorize(values)[0], index=values.index)
