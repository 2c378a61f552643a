"""How the cells of outcome and summary files are read."""

import re
from typing import Any, NamedTuple

from django.utils.translation import gettext

from employment.models import Ability, Band, Destination, OutcomeClass
from employment.models.codes import Coded
from gradcast.importing.cell_types import CellError, Choice, ColumnInFile, Reader, narrow
from gradcast.importing.numbers import Number
from gradcast.spelling import fold, letters, split_aliases

_CODE_AND_LABEL = re.compile(r"\(?(\d{2,3})\)?[\s.:_|-]*+(\D*)|(\D*[^\d\s])\s*\((\d{2,3})\)")
_LONGEST_CLASS_NAME = 100
# A column with more new statuses than this holds something else.
_MOST_NEW_CLASSES = 30


class CodeTable(Choice):
    """A row of an editable table of codes, by its code, its name, or both."""

    def __init__(self, model: type[Coded], gives: str = "pk") -> None:
        self._model, self._gives = model, gives

    def spellings(self) -> dict[Any, list[str]]:
        rows = self._model._default_manager.all()
        return {getattr(row, self._gives): row.spellings for row in rows}

    def read_unlisted(
        self, text: str, known: dict[str, Any], column: ColumnInFile, remedy: str
    ) -> Any:
        found = _CODE_AND_LABEL.fullmatch(narrow(text).removesuffix(".0"))
        code = found and (found[1] or found[4])
        if not found or not code or code[:2] not in known:
            raise CellError(remedy)
        named = known.get(letters(found[2] or found[3] or ""))
        if named not in {None, known[code[:2]], known.get(code)}:
            raise CellError(
                gettext("The code and the words beside it disagree. Keep the right one.")
            )
        return known.get(code, code if self._gives == "code" else known[code[:2]])


class Status(NamedTuple):
    """What a status cell says: a class's code, or an official destination's."""

    outcome_class: str | None = None
    destination: str | None = None


class StatusCell(Choice):
    def spellings(self) -> dict[Any, list[str]]:
        return {Status(each.code): each.spellings for each in OutcomeClass.objects.all()}

    def reader(self, column: ColumnInFile) -> Reader:
        # Everyday English, such as "Employed", is left free to name an office's own classes.
        self._destinations = {
            letters(word): each.code
            for each in Destination.objects.all()
            for word in [each.code, *(a for a in split_aliases(each.aliases) if not a.isascii())]
        }
        self._new: dict[str, str] = {}
        return super().reader(column)

    def read_unlisted(
        self, text: str, known: dict[str, Any], column: ColumnInFile, remedy: str
    ) -> Any:
        if code := self._destinations.get(letters(text)):
            return Status(destination=code)
        if not column.options.accept_new:
            raise CellError(
                gettext("%(remedy)s To keep it as a new class, accept new values (--accept-new).")
                % {"remedy": remedy}
            )
        name = self._new.setdefault(letters(text) or fold(text), " ".join(text.split()))
        if len(name) > _LONGEST_CLASS_NAME or len(self._new) > _MOST_NEW_CLASSES:
            raise CellError(
                gettext(
                    "A file may bring %(most_new_classes)s new classes of up to "
                    "%(longest_class_name)s characters. Check that this column is the status."
                )
                % {"most_new_classes": _MOST_NEW_CLASSES, "longest_class_name": _LONGEST_CLASS_NAME}
            )
        column.note(gettext("“%(name)s” is a new outcome class.") % {"name": name})
        return Status(name)


class WordOrNumber(Choice):
    """A band as a word, or the number behind it. Either is kept as text."""

    def __init__(self, spellings: dict[str, list[str]], most: float) -> None:
        super().__init__(spellings)
        self._number = Number(0, most, ("分", "%"))

    @property
    def hint(self) -> str:  # type: ignore[override]
        return gettext("%(words)s; or %(number)s") % {
            "words": super().hint,
            "number": self._number.hint.lower(),
        }

    def read_unlisted(
        self, text: str, known: dict[str, Any], column: ColumnInFile, remedy: str
    ) -> Any:
        try:
            number = self._number.reader(ColumnInFile(column.header, [text], column.options))(text)
        except CellError:
            raise CellError(
                gettext("Write %(hint)s.") % {"hint": self.hint[0].lower() + self.hint[1:]}
            ) from None
        return f"{round(number, 2):g}"


BAND = WordOrNumber(
    {
        Band.EXCELLENT.value: ["excellent", "high", "A", "优秀", "优"],
        Band.GOOD.value: ["good", "B", "良好", "良"],
        Band.FAIR.value: [
            *("fair", "mediocre", "average", "medium", "pass", "poor", "low", "fail", "C", "D"),
            *("一般", "中等", "中", "及格", "合格", "差", "不及格"),
        ],
    },
    most=100,
)
ABILITY = WordOrNumber(
    {
        Ability.STRONG.value: ["strong", "high", "强", "较强"],
        Ability.MODERATE.value: ["moderate", "medium", "average", "中", "中等", "一般"],
        Ability.WEAK.value: ["weak", "low", "none", "弱", "较弱", "无"],
    },
    most=10_000,
)
