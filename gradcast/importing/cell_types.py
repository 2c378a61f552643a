"""What a column's cells may hold, and how their text is read.

A cell type makes a reader for one column of one file, so that it can look at the whole column
first. The reader is called once for each distinct text, and returns None for "no value".
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import Model
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from gradcast.encryption import mask
from gradcast.importing.options import Options
from gradcast.sheets.cells import UNCALCULATED
from gradcast.spelling import Spellings, fold, letters

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Reader = Callable[[str], Any]

_PLACEHOLDERS = {
    *("-", "--", "---", "—", "——", "–", "/", "\\", "?", ".", "\\n", "#n/a", "n/a", "n.a.", "na"),
    *("nan", "nat", "<na>", "null", "(null)", "none", "nil", "unknown", "(blank)"),
    *("无", "暂无", "未知", "不详", "空", "未填", "未填写"),
}
_ALSO_NAMES = {"na", "nan", "nat", "null", "none", "nil"}
_SHEET_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#{3,})")
_LOST_DIGITS = re.compile(r"\d([.,]\d+[eE]\+?|[eE]\+)\d+")
# 2,023,001 and 2.023.001 are a number format's doing. 101.201 may be a course's own code.
_GROUPED_DIGITS = re.compile(
    r"(?P<whole>[1-9]\d{0,2}((,\d{3})+|(\.\d{3}){2,}|( \d{3}){2,}))([.,]00?)?"
)
_LONG_NUMBER = re.compile(r"\d{14,}[\dXx]|\d{6}[ -]\d{8}[ -]\d{3}[\dXx]|\b\d{3}-\d\d-\d{4}\b")
LOST_DIGITS = _(
    "The spreadsheet stored this long number as a number and lost digits. "
    "Format the column as Text, enter or paste the numbers again from their "
    "source, and save the file again."
)


class CellError(ValueError):
    """A cell that cannot be read. The message says what to write instead."""


@dataclass
class ColumnInFile:
    header: str
    texts: list[str]
    options: Options = field(default_factory=Options)
    # What only the user can settle, by the name of the option that settles it.
    questions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        sentence = gettext("%(header)s: %(note)s") % {"header": self.header, "note": text}
        if sentence not in self.notes:
            self.notes.append(sentence)


def is_placeholder(text: str) -> bool:
    return fold(text) in _PLACEHOLDERS


def mask_long_numbers(text: str) -> str:
    """For text from a column that nobody has called ID numbers, and that may hold some."""
    return _LONG_NUMBER.sub(lambda found: mask(found[0]), text)


def spelling_to_show(spellings: Iterable[str]) -> str:
    """The first, or for a reader of Chinese the first in Chinese: either imports again."""
    first, *others = spellings
    if not (get_language() or "").startswith("zh"):
        return first
    return next((each for each in (first, *others) if re.match("[\u3400-\u9fff]", each)), first)


def narrow(text: str) -> str:
    """Full-width digits and letters as their ordinary forms."""
    return unicodedata.normalize("NFKC", text)


class CellType:
    hint: "StrOrPromise" = _("Text")
    is_text = True

    def reader(self, column: ColumnInFile) -> Reader:
        raise NotImplementedError

    def means_nothing(self, text: str) -> bool:
        return is_placeholder(text)

    def allowed(self) -> list[str]:
        """Values to offer in a template."""
        return []

    def shown(self, text: str) -> str:
        """The cell as a report may show it."""
        return mask_long_numbers(text)

    def read_column(self, column: ColumnInFile) -> tuple[list[Any], dict[int, str]]:
        """The value of each distinct text, and the fault of each that has none."""
        read = self.reader(column)
        values: list[Any] = [None] * len(column.texts)
        faults = {}
        for position, text in enumerate(column.texts):
            if not text or self.means_nothing(text):
                continue
            try:
                if _SHEET_ERROR.fullmatch(text):
                    raise CellError(
                        gettext("The cell's formula failed. Correct it, or empty the cell.")
                    )
                if text == UNCALCULATED:
                    raise CellError(
                        gettext(
                            "The cell's formula has no saved result. Open the file in Excel or "
                            "LibreOffice and save it again."
                        )
                    )
                values[position] = read(text)
            except CellError as error:
                faults[position] = sys.intern(str(error))  # A million faults share a few remedies.
        return values, faults


@dataclass
class Text(CellType):
    longest: int = 200
    multiline: bool = False

    def reader(self, column: ColumnInFile) -> Reader:
        return self.read

    def read(self, text: str) -> Any:
        if not self.multiline and not text.isprintable():
            text = " ".join(text.split())
        if len(text) > self.longest:
            raise CellError(
                gettext("This is longer than %(longest)s characters. Shorten it.")
                % {"longest": f"{self.longest:,}"}
            )
        return text


class PersonName(Text):
    def means_nothing(self, text: str) -> bool:
        return is_placeholder(text) and fold(text) not in _ALSO_NAMES


@dataclass
class Name(Text):
    """The name of a shared thing, such as a major: other spellings join the stored one."""

    model: type[Model] | None = None
    field_name: str = "name"

    def stored(self) -> Iterable[str]:
        if self.model is None:
            return ()
        return self.model._default_manager.order_by().values_list(self.field_name, flat=True)

    def reader(self, column: ColumnInFile) -> Reader:
        spellings = Spellings(self.stored())
        merged: dict[str, str] = getattr(self.model, "names_by_alias", dict)()

        def read(text: str) -> str:
            name = self.read(text)
            return merged.get(fold(name)) or spellings.settle(name)

        return read


@dataclass
class Code(Text):
    """An ID or code: always text, whatever a spreadsheet took it for."""

    longest: int = 64
    hint = _("Text. Leading zeros are kept")

    def reader(self, column: ColumnInFile) -> Reader:
        long_numbers = [text for text in column.texts if len(text) > 16 and text.isdigit()]
        if len(long_numbers) > 1 and not any(text[15:].strip("0") for text in long_numbers):
            return self._refuse_long_numbers
        return self.read

    def shown(self, text: str) -> str:
        # Student IDs can be 15 digits long, and have to be found again.
        return text if text.isdigit() and len(text) < 18 else super().shown(text)

    def _refuse_long_numbers(self, text: str) -> Any:
        if len(text) > 16 and text.isdigit():
            raise CellError(str(LOST_DIGITS))
        return self.read(text)

    def read(self, text: str) -> Any:
        if not (text.isascii() and text.isalnum()):
            text = narrow(text) if narrow(text).isascii() else text
            text = re.sub(r"^['`](?=[A-Za-z][\w/-]*\d$)", "", text)
            if _LOST_DIGITS.fullmatch(text):
                raise CellError(str(LOST_DIGITS))
            if re.fullmatch(r"\d+[.,]00?", text):
                text = re.split("[.,]", text)[0]
            elif grouped := _GROUPED_DIGITS.fullmatch(text):
                text = re.sub(r"\D", "", grouped["whole"])
        return super().read(text) or None


@dataclass
class Email(Text):
    longest: int = 254
    hint = _("An email address")

    def read(self, text: str) -> Any:
        address = narrow(super().read(text)).removeprefix("mailto:")
        try:
            validate_email(address)
        except ValidationError:
            raise CellError(gettext("Write one email address, such as name@example.edu.")) from None
        return address


class Choice(CellType):
    """One of a set of values, each known by several spellings."""

    def __init__(self, spellings: Mapping[Any, Iterable[str]] | None = None) -> None:
        self._spellings = spellings or {}

    def spellings(self) -> Mapping[Any, Iterable[str]]:
        return self._spellings

    def allowed(self) -> list[str]:
        return [
            spelling_to_show(words)
            for value, words in self.spellings().items()
            if value is not None
        ]

    @property
    def hint(self) -> str:  # type: ignore[override]
        return gettext("One of: %(values)s") % {"values": ", ".join(self.allowed())}

    def means_nothing(self, text: str) -> bool:
        # "None" can be an answer, so the reader decides.
        return False

    def reader(self, column: ColumnInFile) -> Reader:
        pairs = [(word, value) for value, words in self.spellings().items() for word in words]
        known = {letters(word): value for word, value in pairs if letters(word)}
        known |= {fold(word): value for word, value in pairs}
        remedy = gettext("This is not understood. Write one of: %(values)s.") % {
            "values": ", ".join(self.allowed())
        }

        def read(text: str) -> Any:
            word = fold(text).removesuffix(".0")
            if word in known:
                return known[word]
            if is_placeholder(text):
                return None
            if letters(text) in known and not re.search(r"\d[.,]\d|^-\d", text):
                return known[letters(text)]
            return self.read_unlisted(text, known, column, remedy)

        return read

    def read_unlisted(
        self, text: str, known: dict[str, Any], column: ColumnInFile, remedy: str
    ) -> Any:
        raise CellError(remedy)
