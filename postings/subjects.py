"""What a course or a competition is about, without the words for its form or level."""

import re
from functools import lru_cache

from gradcast.importing.cell_types import narrow

# Every major has these, and postings use the same words for other things.
_FORM = re.compile(
    r"\b(?:(?:graduation|graduate|senior|final(?:[ -]year)?|honou?rs|capstone|individual|group"
    r"|team|course|summer|professional|industrial|social|work|field|research|independent|directed"
    r"|special|selected|undergraduate|bachelor'?s?|master'?s?|comprehensive|practical) )*"
    r"(?:internships?|placements?|practicum|thesis|dissertation|capstone|seminars?|workshops?"
    r"|topics|practice|tutorials?|electives?|projects?(?! manage))\b"
    r"|\b(?:(?:graduation|course|senior|capstone) design|(?:field|course) ?work|work experience"
    r"|(?:independent|directed) (?:study|research)|research methods?|(?:practical|military) "
    r"training|career (?:planning|development)|advanced|applied|lab|laboratory)\b"
    r"|(?:毕业|课程|综合|专业|学年|学位)+(?:设计|论文|训练)"
    r"|(?:毕业|课程|综合|专业|生产|认识|认知|社会|顶岗|岗位|企业|创新|创业|劳动|暑期)*"
    r"(?:实习|见习|实训|实践|实验)"
    r"|论文|中级|高级|专题|讲座|研讨|前沿|[与及]其?应用|军事训练|就业指导|职业(?:生涯)?规划|研究方法",
    re.IGNORECASE,
)
_OCCASION = re.compile(
    r"\b(?:national|international|provincial|regional|university|college|collegiate|students?"
    r"|undergraduate|annual|competition|contest|challenge|olympiad|cup|prize|award)\b"
    r"|第.{1,4}届|全国|中国|国际|大学生|高校|[竞大比]赛|挑战赛|[\u3400-\u9fff]{2}杯",
    re.IGNORECASE,
)


@lru_cache(10_000)
def subject_of_course(name: str) -> str:
    """“Databases” for “Databases Lab”, and nothing for “Internship” or “毕业设计”."""
    return _without(_FORM, name)


@lru_cache(10_000)
def subject_of_competition(name: str) -> str:
    return _without(_OCCASION, name)


def _without(padding: re.Pattern[str], name: str) -> str:
    rest = " ".join(padding.sub(" ", narrow(name)).split())
    # A lone numeral only says which part of the course it is.
    return rest if re.search(r"[^\W\d_IV一二三四上下]{2}|\b[CR]\b", rest) else ""
