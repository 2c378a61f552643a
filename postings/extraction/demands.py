"""The degree, the experience and the place that a posting's text names."""

import re

# From the lowest. Abbreviations keep their capitals: "MS Office" and "ba" are no degrees.
_DEGREES = {
    "any": r"学历不限|不限学历|^不限$|(?i:no degree|^any$)",
    "secondary": r"高中|中专|(?i:high school|secondary school)",
    "associate": r"大专|专科|高职|(?i:associate'?s? degree|^associate$|college diploma)",
    "bachelor": r"本科|学士|\bB\.?(?:A|S|Sc|Eng|Tech)\b(?!-)|(?i:bachelor|undergraduate degree)",
    "master": (
        r"硕士|(?<!博士)研究生|\bM\.?(?:Sc|Eng|BA)\b|\bM\.?[AS]\.?(?= degree| in | or |/|$)"
        r"|(?i:master'?s\b|master (?:of|degree)|^master$)"
    ),
    "doctorate": r"博士|(?i:\bph\.? ?d\b|doctora(?:te|l))",
}
_PATTERNS = {code: re.compile(pattern) for code, pattern in _DEGREES.items()}
DEGREES = tuple(_DEGREES)

_YEARS = re.compile(
    r"(?<![\d.])(\d{1,2})(?: ?[-–~至到] ?\d{1,2}|\+)? ?"
    r"(?:years?'?(?: [\w/-]+){0,4}? experience|年(?:及?以上)?[^\n，。,;；]{0,12}经验|年(?:以上)?$)",
    re.MULTILINE,
)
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
    if _SENIOR_TITLE.search(title):
        return True
    # The first mention is what is required. Later ones are preferred.
    years = ("year" in description or "年" in description) and _YEARS.search(description)
    return bool(years and int(years[1]) >= _YEARS_OF_A_SENIOR)


def labelled_place(text: str) -> str:
    found = _PLACE.search(text)
    return found[1].strip() if found else ""
