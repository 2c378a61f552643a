"""What an app declares to have a kind of file imported and exported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import pandas as pd
from django.conf import settings
from django.db.models import Model
from django.utils.module_loading import import_string

from gradcast.accounts.models import Account
from gradcast.errors import RefusalError
from gradcast.importing.cell_types import CellType, Text, spelling_to_show
from gradcast.phrases import Phrase
from gradcast.spelling import split_aliases

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from gradcast.importing.batch import Batch
    from gradcast.importing.history import Step
    from gradcast.importing.writer import Writer


@dataclass(frozen=True)
class Column:
    name: str
    cell: CellType = field(default_factory=Text)
    # Other headers for it, separated by commas. Where a file has two, the earlier one wins.
    aliases: str = ""
    required: bool = False
    exported: bool = True

    @property
    def label(self) -> str:
        """Its header in the reader's language. In Chinese that is its first Chinese alias."""
        return spelling_to_show([self.name, *split_aliases(self.aliases)])


class Importer:
    """Columns, a key, and how checked rows become records. The pipeline does the rest."""

    kind: ClassVar[str]
    label: ClassVar["StrOrPromise"]
    description: ClassVar["StrOrPromise"]
    columns: Sequence[Column]
    # The record that one row makes, and the columns that tell two of them apart after `resolve`.
    model: ClassVar[type[Model]]
    key: ClassVar[Sequence[str]]
    key_description: ClassVar["StrOrPromise"]
    # What a column that is no field can become, such as an extra attribute. Empty for nothing.
    open_column_label: ClassVar["StrOrPromise"] = ""

    def __init__(self, account: Account | None = None) -> None:
        # Whose file or export it is. The command line has no account, and reaches everything.
        self.account = account

    @property
    def is_limited(self) -> bool:
        return bool(self.account and self.account.limited_at)

    def label_of(self, field: str) -> str:
        return next((each.label for each in self.columns if each.name == field), field)

    def lacks(self, fields: set[str]) -> list[str]:
        """The columns that a file with these fields still needs."""
        return [each.name for each in self.columns if each.required and each.name not in fields]

    def known_open_columns(self) -> list[str]:
        """Headers of the office's own that earlier imports accepted."""
        return []

    def wants_open_column(
        self, header: str, texts: list[str], fields: set[str], accept_new: bool
    ) -> bool:
        return False

    def resolve(self, batch: "Batch") -> None:
        """Check the rows against each other and the database, and complete the key's columns."""

    def screen(self, batch: "Batch") -> None:
        """In place of `resolve`, where the columns are at fault: forget what must not be kept."""

    def write(self, batch: "Batch", writer: "Writer") -> None:
        raise NotImplementedError

    def announce(self, steps: Sequence["Step"]) -> None:
        """Tell the rest of the product what an import, or its undoing, changed."""

    def check_reach(self, steps: Sequence["Step"]) -> None:
        """Refuse to undo these steps if they touch what the account no longer reaches."""

    def export_headers(self) -> list[str]:
        return [each.name for each in self.columns if each.exported] + self.known_open_columns()

    def export(self, cohort: int | None) -> Iterator[pd.DataFrame]:
        """The stored records, in parts that have the columns of `export_headers`."""
        raise NotImplementedError

    def count_exported(self, cohort: int | None) -> int:
        """0 for a kind that is never large."""
        return 0


def importer_for(kind: str, account: Account | None = None) -> Importer:
    if kind not in settings.IMPORTERS:
        raise RefusalError(
            Phrase(
                "There is no kind “%(kind)s”. Choose %(kinds)s.",
                kind=kind,
                kinds=", ".join(settings.IMPORTERS),
            )
        )
    importer: Importer = import_string(settings.IMPORTERS[kind])(account)
    return importer


def all_importers() -> list[Importer]:
    return [importer_for(kind) for kind in settings.IMPORTERS]
