"""The `awards` kind."""

import re
from functools import cache

import pandas as pd
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from gradcast.frames import objects, read_frame
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import Code, Name, PersonName, Text
from gradcast.importing.dates import Date
from gradcast.importing.declaration import Column
from gradcast.importing.numbers import Number
from gradcast.importing.writer import Writer
from gradcast.spelling import fold
from graduates.importers.students import (
    ID_ALIASES,
    NAME_ALIASES,
    Roster,
    StudentRecordsImporter,
    skip_erased,
)
from graduates.models import Award, Competition
from graduates.models.awards import MOST_POINTS

_BETWEEN_MEMBERS = re.compile(r"[、,，;；/|&\n]| and ")
_ROLE_IN_TEAM = re.compile(r"[(（][^)）]{0,200}[)）]")


class _UnknownMemberError(Exception):
    def __init__(self, field: str, remedy: str) -> None:
        self.field, self.remedy = field, remedy


class _Teams:
    """The students that a row's cells name: one or a team, by ID or by name."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._by_name = self._roster.by_name()

    def members(self, numbers: str | None, names: str | None) -> list[int]:
        found = [self._with_number(each) for each in self.numbers_in(numbers)]
        named = self._names_in(names)
        # A row may give the captain's ID and the whole team's names.
        if len(named) > len(found):
            covered = {fold(self._roster.names[pk]) for pk in found}
            found += [self._with_name(name) for name in named if fold(name) not in covered]
        if not found:
            raise _UnknownMemberError("student_id", gettext("Give the student's ID or name."))
        return list(dict.fromkeys(found))

    def numbers_in(self, text: str | None) -> list[str]:
        if not text or self._roster.find(text):
            return [text] if text else []
        return _BETWEEN_MEMBERS.sub(" ", text).split()

    def _names_in(self, text: str | None) -> list[str]:
        if not text or fold(text) in self._by_name:
            return [text] if text else []
        # "Smith, Ann; Lee, Bo" has commas inside its names.
        parts = [part.strip() for part in re.split("[;；\n]", text)]
        if all(fold(part) in self._by_name for part in parts):
            return parts
        names: list[str] = []
        for part in _BETWEEN_MEMBERS.split(_ROLE_IN_TEAM.sub("", text)):
            # Only Chinese names are set apart by spaces alone.
            is_one = not re.search("[\u3400-\u9fff]", part) or fold(part) in self._by_name
            names += [part.strip()] if is_one else part.split()
        return [name for name in names if name]

    def _with_number(self, number: str) -> int:
        if pk := self._roster.find(number):
            return pk
        raise _UnknownMemberError("student_id", f"{number}: {self._roster.why_unknown(number)}")

    def _with_name(self, name: str) -> int:
        students = self._by_name.get(fold(name), [])
        if len(students) == 1:
            return students[0]
        numbers = gettext(" and ").join(sorted(self._roster.numbers[pk] for pk in students[:10]))
        raise _UnknownMemberError(
            "name",
            gettext("%(name)s is the name of the students %(numbers)s. Give the student ID.")
            % {"name": name, "numbers": numbers}
            if students
            else gettext(
                "Nobody on the roster is called %(name)s. Correct the name, or give the ID."
            )
            % {"name": name},
        )


class AwardsImporter(StudentRecordsImporter):
    kind = gettext_noop("awards")
    label = _("Awards")
    description = _("Competition awards, by student ID or name. One row may name a whole team.")
    model = Award
    key = ["student", "competition", "awarded_on"]
    key_description = _("student, competition and date")
    columns = [
        Column("student_id", Code(2000, multiline=True), f"获奖学生学号, 成员学号, {ID_ALIASES}"),
        Column(
            "name",
            PersonName(2000, multiline=True),
            "获奖学生姓名, 获奖学生, 获奖人, 获奖者, 团队成员, 参赛学生, 队员, 成员, team members, "
            f"members, winners, winner, students, names, {NAME_ALIASES}",
            exported=False,
        ),
        Column(
            "competition",
            Name(model=Competition),
            "竞赛名称, 赛事名称, 比赛名称, 竞赛, 赛事, JSMC, co_name, competition name, contest, "
            "event",
            required=True,
        ),
        Column(
            "competition_type",
            Name(model=Competition, field_name="type"),
            "竞赛类型, 竞赛类别, 赛事类型, JSLX, co_type, type, category, 类型, 类别",
        ),
        Column(
            "award_level",
            Text(200),
            "获奖级别, 竞赛级别, 奖项级别, 级别, HJJB, g_level, level",
        ),
        Column(
            "award_rank",
            Text(200),
            "获奖等级, 奖项等级, 等级, 奖项, 名次, HJDJ, rank, prize, award, place",
            exported=False,
        ),
        Column(
            "points",
            Number(0, MOST_POINTS, ("分",)),
            "竞赛分数, 积分, 分值, 加分, 得分, g_code, competition score, score",
        ),
        Column(
            "awarded_on",
            Date(),
            "获奖时间, 获奖日期, 获奖年月, HJSJ, award date, date awarded, date, 日期, 时间, year",
        ),
    ]

    def lacks(self, fields: set[str]) -> list[str]:
        nobody = not fields & {"student_id", "name"}
        return ["student_id or name"] * nobody + super().lacks(fields)

    def screen(self, batch: Batch) -> None:
        skip_erased(batch, _Teams(Roster(self.account)).numbers_in)

    def resolve(self, batch: Batch) -> None:
        teams = _Teams(Roster(self.account))
        skip_erased(batch, teams.numbers_in)
        rows = batch.rows

        @cache
        def team(numbers: str | None, names: str | None) -> list[int] | _UnknownMemberError:
            try:
                return teams.members(numbers, names)
            except _UnknownMemberError as error:
                return error

        found = objects(map(team, rows["student_id"], rows["name"]), rows.index)
        for field in ("student_id", "name"):
            remedies = objects(
                (each.remedy if getattr(each, "field", "") == field else None for each in found),
                rows.index,
            )
            batch.reject(remedies.notna(), field, remedies)

        words = zip(rows["award_level"], rows["award_rank"], strict=True)
        batch.rows = (
            rows.assign(
                student=found,
                award_level=objects(" ".join(filter(None, w))[:200] or None for w in words),
            )
            .drop(columns=["student_id", "name", "award_rank"])
            .explode("student", ignore_index=True)
        )

    def write(self, batch: Batch, writer: Writer) -> None:
        rows = batch.rows
        competitions = pd.DataFrame({"name": rows["competition"], "type": rows["competition_type"]})
        awards = rows[["points", "awarded_on"]].assign(
            student_id=rows["student"],
            competition_id=writer.share(Competition, competitions, "name"),
            level=rows["award_level"],
        )
        writer.upsert(Award, awards, ["student_id", "competition_id", "awarded_on"])

    def export_part(self, students: list[int]) -> pd.DataFrame:
        awards = Award.objects.filter(student__among=students)
        return read_frame(
            awards.order_by("student__number", "competition__name", "awarded_on"),
            "points",
            "awarded_on",
            student_id="student__number",
            competition="competition__name",
            competition_type="competition__type",
            award_level="level",
        )
