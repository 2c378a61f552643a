"""The `postings` kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from employment.models import Employer
from gradcast.frames import objects, read_frame
from gradcast.importing.batch import Batch
from gradcast.importing.cell_types import CellError, ColumnInFile, Name, Reader, Text
from gradcast.importing.dates import Date
from gradcast.importing.declaration import Column, Importer
from gradcast.importing.history import Step
from gradcast.importing.writer import Writer
from gradcast.spelling import fold
from postings.extraction.pay import with_units_of
from postings.indexing import note_postings_changed
from postings.models import Posting
from postings.models.postings import (
    CONTENT,
    LONGEST_DESCRIPTION,
    LONGEST_TITLE,
    LONGEST_URL,
    check_web_address,
    digest_of,
)

_ITEM = r"""(?:'[^']*'|"[^"]*")"""
_LIST_LITERAL = re.compile(rf"\[ ?(?:{_ITEM}(?:, ?{_ITEM})*)? ?\]")
_NO_CLOSING_DATE = {
    *("ongoing", "rolling", "open", "untilfilled", "openuntilfilled", "asap", "tbd"),
    *("长期", "长期有效", "常年", "招满为止", "招满即止", "不限"),
}
# Files often spread a description over several columns. They are joined in this order.
_PARTS = ["description", "requirements", "preferred", "skills", "tags", "experience"]
_EXPORTED_AT_ONCE = 5_000


class Prose(Text):
    """Some job boards export a list of words as `['SQL', 'BI']`."""

    def read(self, text: str) -> Any:
        if _LIST_LITERAL.fullmatch(text):
            text = ", ".join(each[1:-1] for each in re.findall(_ITEM, text))
        return super().read(text) or None


@dataclass
class WebAddress(Text):
    longest: int = LONGEST_URL
    hint = _("A web address")

    def read(self, text: str) -> Any:
        address = super().read(text if re.match(r"\w+:", text) else f"https://{text}")
        try:
            check_web_address(address)
        except ValidationError:
            raise CellError(gettext("Write a web address that begins with https://.")) from None
        return address


class Pay(Text):
    def reader(self, column: ColumnInFile) -> Reader:
        return lambda text: self.read(with_units_of(column.header, text))


class ClosingDate(Date):
    def means_nothing(self, text: str) -> bool:
        return super().means_nothing(text) or fold(text) in _NO_CLOSING_DATE


def _part(name: str, aliases: str) -> Column:
    cell = Prose(LONGEST_DESCRIPTION, multiline=True)
    return Column(name, cell, aliases, exported=name == "description")


class PostingsImporter(Importer):
    kind = gettext_noop("postings")
    label = _("Job postings")
    description = _("Jobs to recommend. Only the title is required, and identical ones merge.")
    model = Posting
    key = ["digest", "employer"]
    key_description = _("posting")
    columns = [
        Column(
            "title",
            Text(LONGEST_TITLE),
            "职位名称, 岗位名称, 招聘职位, 招聘岗位, 职位, 岗位, job title, position name, "
            "position title, job name, position, vacancy, role, job",
            required=True,
        ),
        Column(
            "employer",
            Name(model=Employer),
            "单位名称, 公司名称, 公司全称, 企业名称, 招聘单位, 用人单位, 公司, 单位, "
            "employer name, company full name, company name, company, organisation, organization, "
            "company short name",
        ),
        _part(
            "description",
            "职位描述, 岗位描述, 岗位职责, 工作职责, 工作内容, 描述, job description, "
            "responsibilities, duties, job summary, summary, details",
        ),
        _part(
            "requirements",
            "任职要求, 岗位要求, 职位要求, 任职资格, 招聘要求, 专业要求, job requirements, "
            "minimum qualifications, basic qualifications, required qualifications, qualifications",
        ),
        _part("preferred", "优先条件, 加分项, preferred qualifications, nice to have"),
        _part(
            "skills",
            "技能要求, 技能标签, 技能, required skills, key skills, skill labels, skill lables",
        ),
        _part("tags", "职位标签, 标签, 关键词, keywords, labels, position labels, position lables"),
        _part("experience", "工作经验, 经验要求, 工作年限, experience required, work year"),
        Column(
            "category",
            Prose(),
            "职位类别, 岗位类别, 职能类别, 类别, job category, job function, function, "
            "second type, first type",
        ),
        Column(
            "city",
            Prose(),
            "工作城市, 城市, 工作地点, 地点, work city, job location, location",
        ),
        Column(
            "salary",
            Pay(),
            "薪资, 薪酬, 薪资范围, 薪资待遇, 月薪, 工资, 年薪, 日薪, 时薪, 待遇, salary range, "
            "monthly salary, annual salary, yearly salary, pay, compensation, hourly rate",
        ),
        Column(
            "education",
            Text(),
            "学历要求, 学历, 最低学历, degree, required education, education level",
        ),
        Column(
            "url",
            WebAddress(),
            "链接, 网址, 职位链接, 申请链接, link, job url, job link, apply url, web address",
        ),
        Column(
            "closes_on",
            ClosingDate(),
            "截止日期, 截止时间, 报名截止, 有效期至, closing date, close date, closes, deadline, "
            "application deadline, valid through, expires, expiry date",
        ),
    ]

    def resolve(self, batch: Batch) -> None:
        rows = batch.rows
        parts = zip(*(rows.pop(name) for name in _PARTS), strict=True)
        joined = ["\n\n".join(dict.fromkeys(filter(None, each))) for each in parts]
        rows["description"] = objects((text or None for text in joined), rows.index)
        batch.reject(
            pd.Series([len(text) > LONGEST_DESCRIPTION for text in joined], rows.index, bool),
            "description",
            gettext("This is longer than %(longest)s characters. Shorten it.")
            % {"longest": f"{LONGEST_DESCRIPTION:,}"},
        )
        rows["digest"] = objects(map(digest_of, *(rows[name] for name in CONTENT)), rows.index)
        rows["is_endless"] = False
        if header := batch.mapping.fields.get("closes_on"):
            rows["is_endless"] = [fold(c) in _NO_CLOSING_DATE for c in batch.table.cells(header)]
        # Of identical postings, the one that closes last is kept.
        good = rows[batch.is_good].sort_values(["is_endless", "closes_on"], ascending=False)
        repeats = good.duplicated(self.key).reindex(rows.index, fill_value=False)
        batch.skip(repeats.astype(bool), gettext("Merged with an identical posting"))

    def write(self, batch: Batch, writer: Writer) -> None:
        rows = batch.rows
        postings = rows[["digest", *CONTENT, "closes_on"]].assign(
            employer_id=writer.named(Employer, rows["employer"])
        )
        key, is_endless = ["digest", "employer_id"], rows["is_endless"].astype(bool)
        writer.upsert(Posting, postings[~is_endless], key)
        # An empty cell leaves a stored date alone, but "until filled" takes it away.
        writer.upsert(Posting, postings[is_endless], key, together=["digest", "closes_on"])

    def announce(self, steps: Sequence[Step]) -> None:
        if steps:
            note_postings_changed()

    def export(self, cohort: int | None) -> Iterator[pd.DataFrame]:
        # A file has no state, so any other closed posting would come back open.
        past_their_date = Posting.objects.filter(closes_on__lt=timezone.localdate())
        ordered = (Posting.objects.open() | past_their_date).order_by(
            "title", "digest", "employer__name"
        )
        keys = list(ordered.values_list("pk", flat=True))
        for start in range(0, len(keys), _EXPORTED_AT_ONCE):
            part = ordered.filter(pk__among=keys[start : start + _EXPORTED_AT_ONCE])
            yield read_frame(part, *CONTENT, "closes_on", employer="employer__name")
