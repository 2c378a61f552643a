"""The `graduates` kind."""

import re
from collections.abc import Sequence

import pandas as pd
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from gradcast.accounts.models import Account
from gradcast.encryption import mask_stored
from gradcast.frames import each_distinct, objects, read_frame
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import Code, Email, Name, PersonName
from gradcast.importing.declaration import Column, importer_for
from gradcast.importing.writer import Writer
from gradcast.spelling import Spellings, fold, letters
from graduates.importers import cells, study_time
from graduates.importers.extras import extra_columns, read_extras, write_attributes
from graduates.importers.students import (
    NAME_ALIASES,
    OUT_OF_REACH,
    STUDENT_ID,
    Roster,
    StudentRecordsImporter,
    skip_erased,
)
from graduates.models import Cohort, College, ExtraAttribute, Major, Student

_AS_GIVEN = [
    *("name", "gender", "id_card", "political_status", "origin", "class_cadre"),
    *("english_level", "email", "phone", "standing"),
    *(column.name for column in study_time.FIELDS),
]


class GraduatesImporter(StudentRecordsImporter):
    kind = gettext_noop("graduates")
    label = _("Graduates")
    description = _("The roster: a row for each student. Import it before the other kinds.")
    model = Student
    key = ["student_id"]
    key_description = _("student")
    open_column_label = _("Extra attribute")
    columns: Sequence[Column] = [
        STUDENT_ID,
        Column("name", PersonName(), NAME_ALIASES),
        Column(
            "given_name", PersonName(100), "first name, forename, given names, 名", exported=False
        ),
        Column("family_name", PersonName(99), "last name, surname, 姓", exported=False),
        Column("gender", cells.GENDER, "性别, XBMC, XB, XBDM, Stu_sex, sex, jenis kelamin"),
        Column(
            "major",
            Name(model=Major),
            "专业, 专业名称, 所学专业, ZYMC, ZY, Stu_major, major name, programme, program, "
            "field of study, degree programme, degree program, ZYDM",
        ),
        Column(
            "college",
            Name(model=College),
            "学院, 院系, 学院名称, 院系名称, 所在学院, 所在院系, YXMC, XYMC, SZYX, XY, YX, "
            "faculty, school, department",
        ),
        Column(
            "cohort",
            cells.GraduationYear(),
            "毕业年份, 毕业年度, 毕业届别, 届别, 届, BYNF, BYND, graduation year, "
            "year of graduation, grad year, class of, class year, 毕业时间, 毕业日期, BYSJ, "
            "graduation date",
        ),
        Column(
            "id_card",
            cells.IdNumber(),
            "身份证号, 身份证号码, 身份证, 身份证件号, 证件号码, 证件号, SFZH, SFZJH, Stu_idcard, "
            "ID card number, national ID, national ID number, identity card, ID number",
        ),
        Column(
            "political_status",
            Name(model=Student, field_name="political_status"),
            "政治面貌, ZZMMMC, ZZMM, Stu_politicalstatus, political outlook, ZZMMDM",
        ),
        Column(
            "origin",
            Name(model=Student, field_name="origin"),
            "生源所在地, 生源地, SYSZDMC, SYSZD, Stu_address, place of origin, hometown, 籍贯, "
            "home province, SYSZDDM",
        ),
        Column(
            "class_cadre",
            cells.CLASS_CADRE,
            "是否班干部, 班干部, 是否学生干部, 学生干部, SFBGB, Stu_classleader, class leader, "
            "class officer, cadre, is it a class cadre",
        ),
        Column(
            "english_level",
            cells.ENGLISH_LEVEL,
            "英语等级, 英语水平, 外语水平, 四六级, 英语四六级, YYDJ, Is_pass, CET, CET level, "
            "CET-4 and CET-6 pass status, English",
        ),
        Column("email", Email(), "邮箱, 电子邮箱, 电子邮件, DZYX, email address, mail"),
        Column(
            "phone",
            Code(),
            "手机号, 手机号码, 手机, 联系电话, 电话, SJHM, LXDH, phone number, mobile, "
            "mobile phone, telephone, tel",
        ),
        Column("standing", cells.STANDING, "学籍状态, XJZT, enrolment status, enrollment status"),
        Column("counsellor", cells.CounsellorAccount(), "辅导员, FDY, counselor, adviser, advisor"),
        *study_time.FIELDS,
        *study_time.TERM_AVERAGES,
    ]

    def export_headers(self) -> list[str]:
        return list(dict.fromkeys([*super().export_headers(), *study_time.headers_in_use()]))

    def known_open_columns(self) -> list[str]:
        return list(ExtraAttribute.objects.values_list("name", flat=True))

    def wants_open_column(
        self, header: str, texts: list[str], fields: set[str], accept_new: bool
    ) -> bool:
        # An attribute under one of the summary's names would stand twice in its export.
        reserved = {letters(column.name) for column in importer_for("summary").columns}
        return accept_new and any(texts) and letters(header) not in reserved

    def resolve(self, batch: Batch) -> None:
        skip_erased(batch)
        roster, rows = Roster(None), batch.rows
        spellings = Spellings(roster.numbers.values())
        rows["student_id"] = each_distinct(
            rows["student_id"],
            lambda n: roster.numbers.get(roster.find(n) or 0) or spellings.settle(n),
        )
        rows["student"] = each_distinct(rows["student_id"], roster.find)
        if self.account and self.is_limited:
            _keep_within_colleges(batch, self.account)
        parts = objects(
            map(_full_name, rows.pop("given_name"), rows.pop("family_name")), rows.index
        )
        rows["name"] = rows["name"].where(rows["name"].notna(), parts)
        rows["extra"] = read_extras(batch)
        study_time.resolve(batch)
        self._reject_lost_zeros(batch, roster)
        self._note_odd_ids(batch)
        self._list_absent_students(batch)

    def _reject_lost_zeros(self, batch: Batch, roster: Roster) -> None:
        """17 would become a second student beside 000017, unless the file shows them to be two."""
        rows = batch.rows
        meant = each_distinct(rows["student_id"], roster.before_zeros_were_lost)
        stored_name = each_distinct(meant, lambda pk: fold(roster.names[pk]) or None)
        name = each_distinct(rows["name"], fold)
        named_otherwise = name.notna() & stored_name.notna() & (name != stored_name)
        is_twin = rows["student"].isna() & meant.notna() & ~meant.isin(rows["student"].dropna())
        # The remedy must not quote an ID from another college.
        reached = Roster(self.account) if self.is_limited and is_twin.any() else roster
        batch.reject(is_twin & ~named_otherwise, "student_id", reached.why_unknown)

    def _note_odd_ids(self, batch: Batch) -> None:
        rows = batch.rows
        is_word = each_distinct(rows["student_id"], str.isalpha).eq(True)
        if is_word.sum() * 2 < len(rows):
            odd = is_word & rows["student"].isna() & batch.is_good
            batch.note_rows(
                odd, gettext("Unlike the others, these new IDs have no digit. Check them")
            )

    def _list_absent_students(self, batch: Batch) -> None:
        present = batch.rows["student"].dropna().tolist()
        known = Student.objects.among(present).values_list("cohort", flat=True)
        years = set(batch.rows["cohort"].dropna()) or set(known.distinct()) - {None}
        expected = Student.objects.visible_to(self.account).counted().filter(cohort__in=years)
        absent = expected.exclude(pk__among=present)
        batch.list_absent(absent.order_by("number"))

    def write(self, batch: Batch, writer: Writer) -> None:
        self.write_students(batch, writer)

    def write_students(self, batch: Batch, writer: Writer) -> pd.Series:
        rows = batch.rows
        write_attributes(batch, writer)
        students = rows[[*_AS_GIVEN, "extra", "term_averages"]].assign(
            number=rows["student_id"],
            major_id=writer.named(Major, rows["major"]),
            college_id=writer.named(College, rows["college"]),
            cohort_id=writer.named(Cohort, rows["cohort"], "year"),
            counsellor_id=rows["counsellor"],
        )
        return writer.upsert(Student, students, ["number"])

    def export_part(self, students: list[int]) -> pd.DataFrame:
        rows = read_frame(
            Student.objects.among(students).order_by("number"),
            "pk",
            "extra",
            "term_averages",
            *_AS_GIVEN,
            student_id="number",
            major="major__name",
            college="college__name",
            cohort="cohort_id",
            counsellor="counsellor__username",
        ).set_index("pk")
        rows["id_card"] = each_distinct(rows["id_card"], mask_stored)
        rows["class_cadre"] = each_distinct(rows["class_cadre"], lambda is_: "yes" if is_ else "no")
        extras = extra_columns(rows.pop("extra"), list(ExtraAttribute.objects.all()))
        extras = study_time.term_columns(rows.pop("term_averages")) | extras
        rows = rows.drop(columns=list(extras), errors="ignore")
        return pd.concat([rows, pd.DataFrame(extras, index=rows.index)], axis=1)


def _keep_within_colleges(batch: Batch, account: Account) -> None:
    rows = batch.rows
    own = list(account.colleges.values_list("name", flat=True))
    is_new = rows["student"].isna()
    reach = Student.objects.visible_to(account).values_list("pk", flat=True)
    batch.reject(~is_new & ~rows["student"].isin(list(reach)), "student_id", str(OUT_OF_REACH))
    if len(own) == 1:
        rows["college"] = rows["college"].where(rows["college"].notna() | ~is_new, own[0])
    elsewhere = ~rows["college"].isin(own) & (rows["college"].notna() | is_new)
    batch.reject(
        elsewhere,
        "college",
        gettext("Write one of your colleges: %(own)s.") % {"own": ", ".join(own)},
    )
    remedy = gettext("This is new, and only an admin of all colleges can add majors and cohorts.")
    majors = list(Major.objects.values_list("name", flat=True))
    for field, stored in (("major", majors), ("cohort", Cohort.objects.years())):
        batch.reject(rows[field].notna() & ~rows[field].isin(stored), field, remedy)


def _full_name(given: str | None, family: str | None) -> str | None:
    """Half a name is no value, so that it cannot replace a whole one."""
    if not (given and family):
        return None
    return family + given if re.match("[\u3400-\u9fff]", family) else f"{given} {family}"
