"""What a report is made of."""

from dataclasses import dataclass, field
from typing import Any, Literal

from django.utils.functional import Promise

Kind = Literal["count", "share", "change", "money", "number", "text"]
# What picks out the students behind a figure, for `Report.students`.
Where = dict[str, Any]


@dataclass(frozen=True)
class Column:
    key: str
    label: str | Promise
    kind: Kind = "count"
    # Added to the row's own. None if the column's figures are not a number of students.
    where: Where | None = None
    # The style of its series, where it is an outcome class.
    colour: str = ""


@dataclass
class Row:
    name: str
    # By column key. None is a figure that is not known, or is hidden.
    cells: dict[str, Any]
    # None if its students cannot be listed, as for a pool of small groups.
    where: Where | None = None
    # In place of a column's `where`, by column key.
    cell_wheres: dict[str, Where] = field(default_factory=dict)


@dataclass
class Table:
    key: str
    title: str
    # Over the rows' names.
    heading: str
    columns: list[Column]
    rows: list[Row]
    note: str = ""
    # The keys of the columns to draw, and how.
    drawn: list[str] = field(default_factory=list)
    drawn_as: Literal["rows", "stacked", "lines"] = "rows"
    # How many of the first rows to draw, where a last row for all the rest would dwarf them.
    rows_drawn: int | None = None

    @property
    def drawn_columns(self) -> list[Column]:
        """Those that have something to draw."""
        return [
            column
            for column in self.columns
            if column.key in self.drawn and any(row.cells[column.key] for row in self.rows)
        ]

    def as_data(self, row: Row) -> dict[str, Any]:
        """Only what its columns show: a row may hold more, which a public table leaves out."""
        return {"name": row.name} | {each.key: row.cells[each.key] for each in self.columns}


def share(part: float | None, whole: float | None) -> float | None:
    return part / whole if whole and part is not None else None
