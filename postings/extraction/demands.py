"""The degree, the experience and the place that a posting's text names."""

import re

# From the lowest. Abbreviations keep their capitals: "MS Office" and "ba" are no degrees.
# A school is also a place to work, and 高中 and 高职 are parts of other phrases.
_AS_A_DEGREE = r"(?=[及或以、/(（]|学历|毕业|文化|$)"
_DEGREES = {
    "any": r"学历不限|不限学历|^不限$|(?i:no degree|^any$)",
    "secondary": (
        rf"中专|高中{_AS_A_DEGREE}"
        r"|(?i:(?:high|secondary) school(?= diploma| degree| graduate| or |$))"
    ),
    "associate": (
        rf"大专|(?:专科|高职)生?{_AS_A_DEGREE}"
        r"|(?i:associate'?s? degree|^associate$|college diploma)"
    ),
    "bachelor": r"本科|学士|\bB\.?(?:A|S|Sc|Eng|Tech)\b(?!-)|(?i:bachelor|undergraduate degree)",
    "master": (
        r"硕士|(?<!博士)研究生|\bM\.?(?:Sc|Eng|BA)\b|\bM\.?[AS]\.?(?= degree| in | or |/|$)"
        r"|(?i:master'?s\b|master (?:of|degree)|^master$)"
    ),
    "doctorate": r"博士|(?i:\bph\.? ?d\b|doctora(?:te|l))",
}
_PATTERNS = {code: re.compile(pattern) for code, pattern in _DEGREES.items()}
DEGREES = tuple(_DEGREES)

_NUMERALS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_NUMBERS = {
    word: n for words in (_NUMERALS, "一二三四五六七八九十") for n, word in enumerate(words, 1)
} | {"两": 2}
_COUNT = rf"\d{{1,2}}|{'|'.join(_NUMBERS)}"
_YEARS = re.compile(
    rf"(?<![a-z\d.])({_COUNT})(?: ?(?:[-–~至到]|to) ?(?:{_COUNT})|\+| or more)? ?"
    r"(?:years?\b(?! old| ago)[^\n.;]{0,100}?experience|年(?:及?以上)?[^\n，。,;；]{0,12}经验"
    r"|(?:年(?:以上)?|years)$)",
    re.MULTILINE | re.IGNORECASE | re.ASCII,
)
_ENTRY_TITLE = re.compile(r"\b(intern|internship|trainee|graduate)\b|实习|应届|校招|管培", re.I)
_SENIOR_TITLE = re.compile(
    r"\b(senior|sr|principal|director|head of|chief|vice president)\b|高级|资深|总监|专家|负责人",
    re.IGNORECASE,
)
_YEARS_OF_A_SENIOR = 3
_PLACE = re.compile(
    r"(?:\b[Ll]ocation|\bLOCATION|工作地[点址]?|工作城市|上班地点) ?[:：] ?([^\n;；。.|]{2,60})"
)


def lowest_degree(text: str) -> str:
    """One of DEGREES, or nothing. Higher ones in the same text are only preferred."""
    text = text.replace("’", "'")
    return next((code for code, pattern in _PATTERNS.items() if pattern.search(text)), "")


def is_for_the_experienced(title: str, description: str) -> bool:
    if _ENTRY_TITLE.search(title):
        return False
    if _SENIOR_TITLE.search(title):
        return True
    # The first mention is what is required. Later ones are preferred.
    # The pattern is slow, so it starts just before the first place where it could match.
    unit = re.search("[Yy]ear|年", description)
    years = unit and _YEARS.search(description, max(unit.start() - 20, 0))
    return bool(years and (_NUMBERS.get(years[1].lower()) or int(years[1])) >= _YEARS_OF_A_SENIOR)


def labelled_place(text: str) -> str:
    found = _PLACE.search(text)
    return found[1].strip() if found else ""
