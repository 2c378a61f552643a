"""Deciding which field each of a file's columns is."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

import numpy as np
from django.utils.translation import gettext, gettext_noop

from gradcast.importing.cell_types import narrow
from gradcast.importing.declaration import Importer
from gradcast.importing.options import LEAVE_OUT, OPEN_COLUMN, Options
from gradcast.sheets.table import Table
from gradcast.spelling import fold, letters, split_aliases

# The column that the sheet of bad rows adds. A corrected sheet comes back with it.
PROBLEM_HEADER = gettext_noop("What to correct")
PROBLEM_HEADERS = (PROBLEM_HEADER, "修改建议")

_BRACKETED = re.compile(r"[(\[【<][^)\]】>]{0,200}[)\]】>]")
_SOMEONE_ELSE = re.compile(
    "家长|父|母亲|监护|紧急|联系人|parent|guardian|father|mother|emergency|next of kin",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^(\d{1,2}[.、):]|[qQ]\d+[.:_ ])\s*")
_ONE_SCRIPT = re.compile(r"[\u3400-\u9fff]+|[^\u3400-\u9fff]+")
_ROW_COUNTER = re.compile(
    rf"序号|行号|no|sn|sno|slno|row|index|unnamed\d+|{'|'.join(map(letters, PROBLEM_HEADERS))}|"
)


@dataclass
class Mapping:
    """For each header: a field's name, OPEN_COLUMN or LEAVE_OUT."""

    targets: dict[str, str] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    # The headers whose target a person chose, now or for an earlier file of this layout.
    chosen: list[str] = field(default_factory=list)

    @property
    def fields(self) -> dict[str, str]:
        """The header of each field."""
        others = {LEAVE_OUT, OPEN_COLUMN}
        return {name: header for header, name in self.targets.items() if name not in others}

    @property
    def open_headers(self) -> list[str]:
        return [header for header, name in self.targets.items() if name == OPEN_COLUMN]


class HeaderMatcher:
    def __init__(self, importer: Importer, chosen: Iterable[str] = ()) -> None:
        self._chosen = {fold(header) for header in chosen}
        self._aliases: dict[str, tuple[str, int]] = {}
        self._meanings: dict[str, list[str]] = defaultdict(list)
        for column in importer.columns:
            for rank, alias in enumerate([column.name, *split_aliases(column.aliases)]):
                self._aliases.setdefault(letters(alias), (column.name, rank))
                self._meanings[letters(alias)].append(column.name)

    def match(self, header: str) -> tuple[str, tuple[int, int]] | None:
        """The header's field, and how far-fetched the match is: lower is surer."""
        bare = _NUMBERING.sub("", _BRACKETED.sub(_unless_telling, narrow(header)))
        for looseness, form in enumerate([header, bare]):
            if found := self._aliases.get(letters(form)):
                return found[0], (looseness, found[1])
        # A header in two languages: "学号 Student ID".
        halves = [self._aliases.get(letters(h)) for h in _ONE_SCRIPT.findall(bare) if letters(h)]
        if len(halves) == 2 and halves[0] and halves[1] and halves[0][0] == halves[1][0]:
            return halves[0][0], (1, min(halves[0][1], halves[1][1]))
        return None

    def second_meaning(self, header: str, taken: Container[str]) -> str | None:
        """“Student” is the ID, unless another column gives that. Then it is the name."""
        return next((name for name in self._meanings[letters(header)] if name not in taken), None)

    def score(self, row: list[str]) -> int:
        """How many fields a row names, were it the header."""
        cells = [cell for cell in row if cell and len(cell) < 200]
        named = {found[0] for cell in cells if (found := self.match(cell))}
        return len(named) + sum(fold(cell) in self._chosen for cell in cells)


def _unless_telling(bracketed: re.Match[str]) -> str:
    """Brackets are decoration, except in "Phone (parent)"."""
    return bracketed[0] if _SOMEONE_ELSE.search(bracketed[0]) else ""


def layout_signature(headers: Iterable[str]) -> str:
    """The same for files with the same columns, in any order."""
    names = sorted(fold(header) for header in headers if header not in PROBLEM_HEADERS)
    return hashlib.sha256("\n".join(names).encode()).hexdigest()


def map_columns(
    importer: Importer, table: Table, options: Options, remembered: dict[str, str]
) -> Mapping:
    mapping = Mapping()
    by_fold = {fold(header): header for header in table.headers}
    taken = set(options.mapping.values()) - {LEAVE_OUT, OPEN_COLUMN}
    for header, target in remembered.items():
        if fold(header) in by_fold and target not in taken:
            mapping.targets[by_fold[fold(header)]] = target
            mapping.reasons[by_fold[fold(header)]] = gettext("As chosen before for this layout")
    _apply_choices(mapping, importer, table, options.mapping)
    mapping.chosen = list(mapping.targets)
    _match_fields(mapping, importer, table)

    fields = set(mapping.fields)
    for header in table.headers:
        if header in mapping.targets:
            continue
        if header in table.unnamed or _ROW_COUNTER.fullmatch(letters(header)):
            mapping.targets[header] = LEAVE_OUT
            mapping.reasons[header] = gettext("Not a record's field")
        elif importer.wants_open_column(
            header, table.column(header)[1], fields, options.accept_new
        ):
            mapping.targets[header] = OPEN_COLUMN
        else:
            mapping.targets[header], mapping.reasons[header] = LEAVE_OUT, gettext("Not understood")
    mapping.targets = {header: mapping.targets[header] for header in table.headers}

    for name in importer.lacks(fields | ({OPEN_COLUMN} if mapping.open_headers else set())):
        needed = gettext(" or ").join(map(importer.label_of, name.split(" or ")))
        mapping.faults.append(
            gettext(
                "The file has no column for %(needed)s. Add one, or say which column it is "
                "(--map 'Header=%(field)s')."
            )
            % {"needed": needed, "field": name.split()[0]}
        )
    return mapping


def _apply_choices(
    mapping: Mapping, importer: Importer, table: Table, choices: dict[str, str]
) -> None:
    by_fold = {fold(header): header for header in table.headers}
    possible = [column.name for column in importer.columns] + [LEAVE_OUT]
    possible += [OPEN_COLUMN] if importer.open_column_label else []
    for given, target in choices.items():
        header = given if given in table.headers else by_fold.get(fold(given))
        if header is None:
            mapping.faults.append(
                gettext("The file has no column “%(given)s”. It has: %(headers)s.")
                % {"given": given, "headers": ", ".join(table.headers)}
            )
        elif target not in possible:
            mapping.faults.append(
                gettext("There is no field “%(target)s”. Choose %(possible)s.")
                % {"target": target, "possible": ", ".join(possible)}
            )
        elif mapping.fields.get(target, header) != header:
            mapping.faults.append(
                gettext("“%(other)s” and “%(header)s” are both mapped to %(label)s. Keep one.")
                % {
                    "other": mapping.fields[target],
                    "header": header,
                    "label": importer.label_of(target),
                }
            )
        else:
            mapping.targets[header], mapping.reasons[header] = target, gettext("As you chose")


def _match_fields(mapping: Mapping, importer: Importer, table: Table) -> None:
    matcher = HeaderMatcher(importer)
    own = {fold(name) for name in importer.known_open_columns()}
    matches = []
    for position, header in enumerate(table.headers):
        if header in mapping.targets or header in table.unnamed:
            continue
        if fold(header) in own:
            mapping.targets[header] = OPEN_COLUMN
        elif found := matcher.match(re.sub(r" \(column [A-Z]+\)$", "", header)):
            is_empty = table.column(header)[1] == [""]
            matches.append(((is_empty, *found[1]), position, header, found[0]))

    sureness: dict[str, tuple[int, ...]] = {}
    for rank, _, header, name in sorted(matches):
        if name in mapping.fields:
            name = matcher.second_meaning(header, mapping.fields) or name
        winner = mapping.fields.get(name)
        if winner is None:
            mapping.targets[header], sureness[name] = name, rank
            continue
        mapping.targets[header] = LEAVE_OUT
        mapping.reasons[header] = gettext("“%(winner)s” already gives %(label)s") % {
            "winner": winner,
            "label": importer.label_of(name),
        }
        differs = not np.array_equal(table.cells(header), table.cells(winner))
        if sureness.get(name) == rank and differs:
            mapping.faults.append(
                gettext(
                    "Both “%(winner)s” and “%(header)s” look like %(label)s, and they differ. "
                    "Say which to use (--map '%(winner)s=%(name)s')."
                )
                % {
                    "winner": winner,
                    "header": header,
                    "label": importer.label_of(name),
                    "name": name,
                }
            )
