"""Columns of the office's own, kept as extra attributes."""

import re

import pandas as pd
from django.utils.translation import gettext

from gradcast.encryption import mask
from gradcast.frames import each_distinct, objects
from gradcast.importing.batch import SOURCE, Batch
from gradcast.importing.cell_types import (
    ColumnInFile,
    Name,
    Reader,
    is_placeholder,
    mask_long_numbers,
    narrow,
)
from gradcast.importing.numbers import Number, readings
from gradcast.importing.writer import Writer
from gradcast.spelling import Spellings
from graduates.models import AttributeKind, AttributeUse, ExtraAttribute, Student

LONGEST_NAME = 200
_PROTECTED = re.compile(
    r"\b(gender|sex|male|female|kelamin|ethnic\w*|race|racial|minority|caste|religio\w+|"
    r"na[ct]ionality|citizen\w*|international|origin|home ?(town|province|country)|birth ?place|"
    r"native|hukou|rural|politic\w+|party|hardship|poverty|poor|income|debtor|pell|financial|"
    r"social class|socio\w*|first gen\w*|(mother|father|parent)s?|family|disab\w+|handicap\w*|"
    r"special needs|health|medical|marital|married|nikah|pregnan\w+|sexual\w*|mz|knslb?)\b"
    r"|性别|民族|宗教|国籍|籍贯|生源|户籍|户口|政治面貌|党员|贫困|困难|建档|低保|家庭|父|母亲|残疾|健康|婚"
)
_NEVER = re.compile(
    r"\b(name|surname|nama|id|uid|ssn|passport|(roll|student|exam|card|account) (no|number)|"
    r"e ?mail|phone|mobile|tel|we ?chat|qq|address|dob|birth ?(date|day)|date of birth|notes?|"
    r"remarks?|"
    r"comments?|salary|wage|ctc|employer|company|job title|destination|outcome|placed|feedback|"
    r"(placement|employment) status|byqx\w*|dw(mc|xz)\w*)\b|^status$"
    r"|姓名|学号|考生号|证号|证件|卡号|账号|电话|手机|联系|邮箱|微信|地址|住址|出生日期|备注"
    r"|薪|工资|单位|去向|就业(状态|情况)|签约"
)
_ID_NUMBERS = re.compile(
    r"身份证|证件号|护照号"
    r"|\b(ssn|sfzh|nric|passport|social security|national id|identity (card|n))",
    re.IGNORECASE,
)


def guess_use(name: str) -> AttributeUse:
    """Err on the side of keeping an attribute out of forecasts. An admin can overrule this."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", narrow(name))
    words = re.sub("([a-z]+)", r" \1 ", spaced.lower())
    words = " ".join(words.split())
    if _NEVER.search(words):
        return AttributeUse.NEVER
    return AttributeUse.PROTECTED if _PROTECTED.search(words) else AttributeUse.ORDINARY


def guess_kind(texts: list[str]) -> AttributeKind:
    """A number, unless some cell is none, or is a code that a number would spoil."""
    filled = [text.removesuffix("%") for text in texts if text and not is_placeholder(text)]
    is_number = filled and all(
        readings(text) and not re.match(r"0\d|\+?\d{12}", text) for text in filled
    )
    return AttributeKind.NUMBER if is_number else AttributeKind.CATEGORY


class _Category(Name):
    def __init__(self, stored: set[str]) -> None:
        super().__init__(longest=2000)
        self._stored = stored

    def stored(self) -> set[str]:
        return self._stored

    def reader(self, column: ColumnInFile) -> Reader:
        read = super().reader(column)
        # Extra attributes are stored and exported in the clear, which no ID number may be.
        hide = mask if _ID_NUMBERS.search(column.header) else mask_long_numbers
        if any(hide(text) != text for text in column.texts):
            column.note(gettext("what may be ID numbers is kept masked."))
        return lambda text: read(hide(text))

    def means_nothing(self, text: str) -> bool:
        # "None" is a fair answer to a question of the office's own.
        return is_placeholder(text) and text.lower() not in {"none", "无"}


def _attributes_of(batch: Batch) -> dict[str, ExtraAttribute]:
    """For each open column its attribute, unsaved if it is new."""
    stored = {each.name: each for each in ExtraAttribute.objects.all()}
    spellings = Spellings(stored)
    attributes = {}
    for header in batch.mapping.open_headers:
        name = spellings.settle(header[:LONGEST_NAME])
        texts = [] if _ID_NUMBERS.search(name) else batch.table.column(header)[1]
        attributes[header] = stored.get(name) or ExtraAttribute(
            name=name,
            kind=guess_kind(texts).value,
            use=guess_use(name).value,
        )
    return attributes


def read_extras(batch: Batch) -> pd.Series:
    """For each row, its extra values as text by attribute name."""
    attributes = _attributes_of(batch)
    stored: dict[str, set[str]] = {each.name: set() for each in attributes.values()}
    if any(each.pk and each.kind == AttributeKind.CATEGORY for each in attributes.values()):
        for extra in Student.objects.values_list("extra", flat=True).iterator():
            for name in extra.keys() & stored.keys():
                stored[name].add(extra[name])

    columns = []
    for header, attribute in attributes.items():
        if attribute.kind == AttributeKind.NUMBER:
            values = each_distinct(batch.read(header, Number(units=("%",))), "{:.15g}".format)
        else:
            values = batch.read(header, _Category(stored[attribute.name]))
        columns.append(values.to_numpy()[batch.rows[SOURCE]].tolist())
        if not attribute.pk:
            batch.notes.append(
                gettext("New attribute “%(name)s” (%(kind)s). %(use)s.")
                % {
                    "name": attribute.name,
                    "kind": attribute.get_kind_display().lower(),
                    "use": attribute.get_use_display(),
                }
            )
    names = [each.name for each in attributes.values()]
    rows = zip(*columns, strict=True) if columns else [()] * len(batch.rows)
    return objects(
        ({n: v for n, v in zip(names, row, strict=True) if v} or None for row in rows),
        batch.rows.index,
    )


def write_attributes(batch: Batch, writer: Writer) -> None:
    new = [(a.name, a.kind, a.use) for a in _attributes_of(batch).values() if not a.pk]
    rows = pd.DataFrame(new, columns=["name", "kind", "use"], dtype=object)
    writer.share(ExtraAttribute, rows, "name")


def extra_columns(extras: pd.Series, attributes: list[ExtraAttribute]) -> dict[str, pd.Series]:
    """A column for each attribute: floats for a number, text for a category."""
    columns = {}
    for attribute in attributes:
        values = objects((extra.get(attribute.name) for extra in extras), extras.index)
        is_number = attribute.kind == AttributeKind.NUMBER
        columns[attribute.name] = each_distinct(values, _as_number) if is_number else values
    return columns


def _as_number(text: str) -> float | str:
    return readings(text).get("point", text)
