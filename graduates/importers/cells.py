"""How the cells of a roster are read."""

import re
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.accounts.models import COUNSELLING_ROLES, Account
from gradcast.encryption import encrypt_text, mask
from gradcast.importing.cell_types import (
    LOST_DIGITS,
    CellError,
    CellType,
    Choice,
    Code,
    ColumnInFile,
    Reader,
    narrow,
)
from gradcast.importing.dates import date_readings
from gradcast.spelling import fold, letters
from graduates.models import Gender, Standing
from graduates.models.students import FIRST_YEAR, LAST_YEAR

_YES = ["yes", "y", "true", "t", "1", "是", "有", "√", "✓", "✔", "wahr", "ja", "oui", "sí", "ya"]
_NO = ["no", "n", "false", "f", "0", "否", "不是", "无", "×", "✗", "falsch", "nein", "non", "tidak"]
_POST = re.compile(
    r"(是|(?![非不未无否没曾]).{0,6}(班长|支书|班委|干部|委员|主席|部长))(\(.*\))?|monitor"
)


class ClassCadre(Choice):
    def read_unlisted(
        self, text: str, known: dict[str, Any], column: ColumnInFile, remedy: str
    ) -> Any:
        if _POST.fullmatch(fold(text)):
            return True
        raise CellError(remedy)


CLASS_CADRE = ClassCadre({True: _YES, False: [*_NO, "非班干部"]})

GENDER = Choice(
    {
        # 1 and 2 are the codes of ISO 5218 and of the Chinese national standard.
        Gender.FEMALE.value: ["female", "f", "woman", "w", "女", "女性", "女生", "2", "perempuan"],
        Gender.MALE.value: ["male", "m", "man", "男", "男性", "男生", "1", "laki-laki"],
        Gender.OTHER.value: ["other", "x", "non-binary", "diverse", "其他"],
        None: ["not stated", "u", "prefer not to say", "unspecified", "未说明", "9"],
    }
)

STANDING = Choice(
    {
        Standing.ENROLLED.value: [
            "enrolled",
            "active",
            "registered",
            "在读",
            "在校",
            "在籍",
            "正常",
        ],
        Standing.DEFERRED.value: [
            "deferred",
            "on leave",
            "休学",
            "延期",
            "延毕",
            "延期毕业",
            "保留学籍",
        ],
        Standing.WITHDRAWN.value: ["withdrawn", "dropped out", "退学", "肄业", "开除", "转出"],
        Standing.GRADUATED.value: ["graduated", "graduate", "毕业", "已毕业", "结业"],
    }
)

_FAILED = re.compile("未|不|没|notpass|fail")
_OTHER_CERTIFICATE = re.compile(r"(ielts|toefl|雅思|托福)(\d{1,3}(\.\d)?)|[abc][12]")
_ENGLISH_NAMES = {"雅思": "IELTS", "托福": "TOEFL"}


class EnglishLevel(Choice):
    def allowed(self) -> list[str]:
        # Certificates go by the same names in either language.
        return [gettext("none") if each == "none" else each for each in self.spellings()]

    def read_unlisted(
        self, text: str, known: dict[str, Any], column: ColumnInFile, remedy: str
    ) -> Any:
        if other := _OTHER_CERTIFICATE.fullmatch(fold(text)):
            name = other[1] and _ENGLISH_NAMES.get(other[1], other[1].upper())
            return f"{name} {float(other[2]):g}" if name else other[0].upper()
        # "Passed CET-6", "大学英语四级（512分）", "CET-4, CET-6": the highest that is named.
        named = re.findall(r"cet[46]|band[46]|[四六46]级", letters(text))
        levels = {6 if re.search("[6六]", each) else 4 for each in named}
        if levels == {4} and _FAILED.search(letters(text)):
            return "none"
        if not levels or _FAILED.search(letters(text)) or "专" in text:
            raise CellError(remedy)
        return f"CET-{max(levels)}"


ENGLISH_LEVEL = EnglishLevel(
    {
        "none": ["none", "no", "fail", "failed", "not passed", "0", "无", "否", "未通过", "未过"],
        "CET-4": ["CET-4", "4", "四", "level 4"],
        "CET-6": ["CET-6", "6", "六", "level 6"],
        "TEM-4": ["TEM-4", "专四", "专业四级", "英语专业四级"],
        "TEM-8": ["TEM-8", "专八", "八级", "专业八级", "英语专业八级"],
    }
)


class GraduationYear(CellType):
    hint = _("The year of graduation, such as 2027")
    is_text = False

    def reader(self, column: ColumnInFile) -> Reader:
        return self.read

    def read(self, text: str) -> int:
        text = narrow(text).lower()
        if "级" in text:
            raise CellError(
                gettext("级 is the year of entry. Write the year of graduation, such as 2027届.")
            )
        years = self._years(text)
        if len(years) != 1 or not FIRST_YEAR <= min(years) <= LAST_YEAR:
            raise CellError(gettext("Write the year of graduation, such as 2027."))
        return years.pop()

    def _years(self, text: str) -> set[int]:
        if span := re.fullmatch(r"(\d{4}) ?[-–/~] ?(\d{4}|\d\d)(学年)?", text):
            first, last = int(span[1]), int(span[2])
            if last > first or last == (first + 1) % 100:
                return {max(last, first + 1)}
        if short := re.fullmatch(r"(class of |[a-z]{3}-)?['’]?(\d\d)届?", text):
            full = 2000 + int(short[2])
            return {full if full < FIRST_YEAR + 100 else full - 100}
        if year := re.fullmatch(r"\D*(\d)[,. ]?(\d{3})([.,]0+)?\D*", text):
            return {int(year[1] + year[2])}
        return {each.year for each in date_readings(text).values()}


class StudentNumber(Code):
    """Refuses words, or an unusual footer or a column of names would become students."""

    def read(self, text: str) -> Any:
        is_words = not re.search(r"\d", text) and re.search(r"[\s\u3400-\u9fff]|^\W+$", text)
        if is_words or text.endswith(("'", '"')):
            raise CellError(gettext("This is not a student ID. Correct it, or delete the row."))
        return super().read(text)


_CHECK_WEIGHTS = [7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2]


class IdNumber(Code):
    """Encrypted as it is read, and masked in every report."""

    hint = _("Text. A masked number (****1234) leaves the stored one alone")

    def shown(self, text: str) -> str:
        if rounded := re.fullmatch(r"(\d[.,]\d{1,2})\d*([eE]\+?\d+)", text):
            return f"{rounded[1]}…{rounded[2]}"
        return mask(text)

    def read(self, text: str) -> Any:
        if "*" in text:
            return None
        number = (super().read(text) or "").upper().replace(" ", "")
        if re.fullmatch(r"\d{15}000", number) and not _ends_in_check_digit(number):
            raise CellError(str(LOST_DIGITS))
        return encrypt_text(number) if number else None


def _ends_in_check_digit(number: str) -> bool:
    total = sum(int(digit) * weight for digit, weight in zip(number, _CHECK_WEIGHTS, strict=False))
    return number[-1] == "10X98765432"[total % 11]


class CounsellorAccount(CellType):
    hint = _("The name of a counsellor's account")

    def _accounts(self) -> list[tuple[str, int]]:
        return list(
            Account.objects.filter(role__in=COUNSELLING_ROLES).values_list("username", "pk")
        )

    def allowed(self) -> list[str]:
        return [name for name, _ in self._accounts()]

    def reader(self, column: ColumnInFile) -> Reader:
        accounts = {fold(name): pk for name, pk in self._accounts()}

        def read(text: str) -> int:
            if fold(text) not in accounts:
                raise CellError(
                    gettext(
                        "No counsellor has an account of this name. Make the account first, or "
                        "leave the column out."
                    )
                )
            return accounts[fold(text)]

        return read
