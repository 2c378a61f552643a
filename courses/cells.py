"""How the cells of a grades file are read."""

import re
from dataclasses import dataclass, replace
from typing import Any

from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from courses.models import (
    FIRST_ATTEMPT,
    HIGHEST_SCORE,
    LATER_SITTINGS,
    CourseType,
    GradeWord,
    Meaning,
)
from gradcast.importing.cell_types import (
    CellError,
    CellType,
    Choice,
    ColumnInFile,
    Reader,
    narrow,
)
from gradcast.importing.numbers import Number, readings
from gradcast.spelling import fold

_SITTINGS = {
    "resit": r"补考|补|re-?sit|make-?up|supplementary",
    "retake": r"重修|重考|重|re-?take|repeat(ed)?",
    "deferred": r"缓考|deferred( sitting)?",
    FIRST_ATTEMPT: r"初修|初考|正考|正常|首修|期末|first|1st|normal|regular|initial|original",
}
_SITTING_FILLER = re.compile(r"取得|考试|成绩|第|次|attempt|sitting|exam")
_NUMERALS = str.maketrans("一二三四五", "12345")
_USUAL_PASS_MARK = 60
_HIGHEST_GRADE_POINT = 10
_TEXTS_SAMPLED = 1_000
_BRACKETS = re.compile(r"[()\[\]]")


def sitting_named(text: str) -> str | None:
    """The attempt that a word stands for: a number, resit, retake or deferred."""
    text = _SITTING_FILLER.sub("", fold(text)).translate(_NUMERALS)
    text = {"second": "2", "third": "3"}.get(text, text)
    if number := re.fullmatch(r"0?([1-9]\d?)(\.0|nd|rd|th)?", text):
        return number[1]
    if text in {"重修补考", "retakeresit"}:
        return "retake 2"
    for sitting, pattern in _SITTINGS.items():
        if found := re.fullmatch(rf"(?P<before>\d?)({pattern})(?P<after>\d?)", text):
            repeat = found["before"] or found["after"]
            return sitting if repeat in {"", "1"} or sitting.isdigit() else f"{sitting} {repeat}"
    return None


class Attempt(CellType):
    hint = _("1, 2, …, or resit, retake or deferred (补考, 重修, 缓考). Empty is the first attempt")

    def allowed(self) -> list[str]:
        return ["1", "2", "3", *map(str, LATER_SITTINGS.values())]

    def reader(self, column: ColumnInFile) -> Reader:
        def read(text: str) -> str:
            # Under 考试类型 a registrar may give only the form of assessment.
            if sitting := FIRST_ATTEMPT if text in {"考试", "考查"} else sitting_named(text):
                return sitting
            raise CellError(gettext("Write a number from 1, or first, resit, retake or deferred."))

        return read


# Compared by identity, which is quick: a column has one of these for each distinct text.
@dataclass(frozen=True, eq=False)
class Result:
    score: float | None = None
    word: int | None = None
    attempt: str | None = None
    resit: "Result | None" = None


class GradeWords:
    def __init__(self) -> None:
        self.by_id = {word.pk: word for word in GradeWord.objects.all()}
        self._by_spelling = {fold(word.word): word for word in self.by_id.values()}

    def find(self, text: str) -> GradeWord | None:
        return self._by_spelling.get(fold(text).replace("−", "-").replace("–", "-"))

    def with_remark(self, result: Result | None, remark: Result) -> Result:
        given = result or Result()
        word, attempt = remark.word or given.word, given.attempt or remark.attempt
        return self.settle(Result(given.score, word, attempt))

    def settle(self, result: Result) -> Result:
        """Drop a number that says nothing beside its word."""
        word = self.by_id.get(result.word or 0)
        if word and (
            word.meaning == Meaning.DEFERRED
            or result.score == word.score
            or (word.meaning == Meaning.EXEMPT and not result.score)
        ):
            return replace(result, score=None)
        return result


class Score(CellType):
    """A cell gives a result, which may carry its resit: 45/72."""

    hint = format_lazy(
        _("A number from 0 to {highest_score}, a letter, or a grade word such as 良好 or Absent"),
        highest_score=HIGHEST_SCORE,
    )
    is_text = False

    def reader(self, column: ColumnInFile) -> Reader:
        words = GradeWords()
        read_number = Number(0, HIGHEST_SCORE, ("分", "%", "/100")).reader(column)

        numbers = {n for text in column.texts[:_TEXTS_SAMPLED] for n in readings(text).values()}
        if len(numbers) > 2 and max(numbers) <= _HIGHEST_GRADE_POINT:
            column.note(
                gettext(
                    "these look like grade points, but count as marks out of %(highest_score)s."
                )
                % {"highest_score": HIGHEST_SCORE}
            )

        def read_one(text: str) -> Result:
            if word := words.find(text):
                return Result(word=word.pk)
            found = re.fullmatch(r"([^\d.,-]*)([\d.,]+)(?: ?(?:分|%|/100))?(\D*)", text)
            try:
                if not found:
                    return Result(read_number(text))
                result = Result(read_number(found[2]))
            except CellError:
                hint = str(self.hint)
                raise CellError(
                    gettext("Write %(hint)s.") % {"hint": hint[0].lower() + hint[1:]}
                ) from None
            if remark := _BRACKETS.sub("", found[1] + found[3]).strip(" :"):
                word, sitting = words.find(remark), sitting_named(remark)
                if not (word or sitting):
                    raise CellError(
                        gettext("“%(remark)s” is not a grade word. An admin can add it as one.")
                        % {"remark": remark}
                    )
                result = (
                    Result(result.score, word.pk) if word else Result(result.score, None, sitting)
                )
            return words.settle(result)

        def read(text: str) -> Result:
            text = narrow(text)
            two = re.fullmatch(r"([^/;(]+)(?:[/;]([^/;]+)|\(([^()]*\d[^()]*)\))", text)
            if not two or two[2] == "100":
                return read_one(text)
            first, second = read_one(two[1].strip()), read_one((two[2] or two[3]).strip())
            # 17/20 and 85 (3.7) are no resits.
            if not second.attempt and not (first.score or 0) < _USUAL_PASS_MARK <= (
                second.score or 0
            ):
                raise CellError(gettext("Write one score. A resit goes as in “45/resit 52”."))
            return replace(first, resit=replace(second, attempt=second.attempt or "resit"))

        return read


class Remark(CellType):
    """A registrar's flag beside the score. Only what changes the score's meaning is kept."""

    hint = _("Such as 缓考 or Absent, beside a score")

    def reader(self, column: ColumnInFile) -> Reader:
        words = GradeWords()

        def read(text: str) -> Result | None:
            word = words.find(text)
            if word and word.meaning in {Meaning.MISSED, Meaning.DEFERRED, Meaning.EXEMPT}:
                return Result(word=word.pk)
            if not text.isdigit() and (sitting := sitting_named(text)):
                return Result(attempt=sitting)
            column.note(
                gettext(
                    "remarks other than missed, deferred, exempt, resit or retake are left out."
                )
            )
            return None

        return read


_TYPE_WORDS = {
    CourseType.PRACTICAL.value: (
        "实践|实习|实验|实训|设计|论文|practic|lab(?!ou?r)|intern(?!ational)|project|thesis"
    ),
    CourseType.BASIC.value: "公共|通识|公选|公必|体育|思政|public|general|gened",
    CourseType.PROFESSIONAL.value: "专业|学科|专必|专选|profession|major|core|special",
}


class KindOfCourse(Choice):
    def __init__(self) -> None:
        super().__init__(
            {
                CourseType.PROFESSIONAL.value: ["professional", "专业课"],
                CourseType.BASIC.value: ["basic", "basic course", "foundation", "基础课", "基础"],
                CourseType.PRACTICAL.value: ["practical", "实践课"],
            }
        )

    def read_unlisted(
        self, text: str, known: dict[str, Any], column: ColumnInFile, remedy: str
    ) -> Any:
        for kind, pattern in _TYPE_WORDS.items():
            if re.search(pattern, fold(text)):
                return kind
        if re.search("必修|选修|限选|任选|required|compulsory|elective|optional", fold(text)):
            column.note(
                gettext("“required” and “elective” do not give a course's type, and are left out.")
            )
            return None
        raise CellError(remedy)
