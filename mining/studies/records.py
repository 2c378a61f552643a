"""What studies of the office's own students share: attributes read from their records."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import pandas as pd
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from employment.importers.cells import ABILITY, BAND
from employment.models.summaries import NUMBER_BEHIND
from gradcast.frames import each_distinct, read_frame
from gradcast.importing.cell_types import CellType
from gradcast.phrases import Phrase
from graduates.importers.cells import CLASS_CADRE, ENGLISH_LEVEL, GENDER
from graduates.importers.extras import extra_columns
from graduates.models import AttributeUse, College, ExtraAttribute, Major
from graduates.models.students import StudentQuerySet
from mining.studies.base import Attribute, Study, StudyTable, as_category

# Each attribute, and the way from a student to its value.
_RECORDED = {
    Attribute("major", gettext_noop("Major")): "major_id",
    Attribute("college", gettext_noop("College")): "college_id",
    Attribute("class_cadre", gettext_noop("Class cadre")): "class_cadre",
    Attribute("english_level", gettext_noop("English level")): "english_level",
    Attribute("gender", gettext_noop("Gender"), protected=True): "gender",
    Attribute(
        "political_status", gettext_noop("Political status"), protected=True
    ): "political_status",
    Attribute("origin", gettext_noop("Origin"), protected=True): "origin",
} | {
    attribute: f"summary__{attribute.key}"
    for attribute in [
        Attribute("professional_score", gettext_noop("Professional course average"), "number"),
        Attribute("professional_grade", gettext_noop("Professional course grade")),
        Attribute("basic_score", gettext_noop("Public basic course average"), "number"),
        Attribute("basic_grade", gettext_noop("Public basic course grade")),
        Attribute("practical_score", gettext_noop("Practical course average"), "number"),
        Attribute("practical_grade", gettext_noop("Practical course grade")),
        Attribute("overall_score", gettext_noop("Average of all courses"), "number"),
        Attribute("failed_courses", gettext_noop("Number of courses failed"), "number"),
        Attribute("competition_points", gettext_noop("Competition score"), "number"),
        Attribute("competition_ability", gettext_noop("Competition ability")),
    ]
}
LOOKUPS = {attribute.key: lookup for attribute, lookup in _RECORDED.items()}
_KEYS_BY_LABEL = {attribute.label: attribute.key for attribute in _RECORDED}
_LINKS = {"major": Major, "college": College}
_CELL_TYPES: dict[str, CellType] = {
    **dict.fromkeys(NUMBER_BEHIND, BAND),
    "competition_ability": ABILITY,
    "class_cadre": CLASS_CADRE,
    "english_level": ENGLISH_LEVEL,
    "gender": GENDER,
}
_VALUES = {
    "excellent": _("excellent"),
    "good": _("good"),
    "fair": _("fair"),
    "strong": _("strong"),
    "moderate": _("moderate"),
    "weak": _("weak"),
    "yes": _("yes"),
    "no": _("no"),
    "female": _("female"),
    "male": _("male"),
    "other": _("other"),
    "none": _("none"),
}


class RecordsStudy(Study):
    forecasts_students = True
    # The keys of the built-in attributes that it uses. It has the office's extra ones too.
    recorded: ClassVar[Sequence[str]] = tuple(LOOKUPS)

    def attributes(self) -> list[Attribute]:
        extras = [
            Attribute(_key_of(each), each.name, each.kind, each.use == AttributeUse.PROTECTED)
            for each in ExtraAttribute.objects.exclude(use=AttributeUse.NEVER)
        ]
        recorded = [replace(a, label=Phrase(a.label)) for a in _RECORDED if a.key in self.recorded]
        return [*recorded, *extras]

    def built_in_labels(self) -> dict[str, str]:
        return {each.key: Phrase(each.label) for each in _RECORDED if each.key in self.recorded}

    def shown_value(self, key: str, value: str) -> str:
        is_built_in = key in _CELL_TYPES or key in self.options.add
        return str(_VALUES.get(value, value)) if is_built_in else value

    def shown_group(self, column: str, value: str) -> tuple[str, str]:
        key = _KEYS_BY_LABEL.get(column)
        return (gettext(column), self.shown_value(key, value)) if key else (column, value)

    def cell_type(self, attribute: Attribute) -> CellType | None:
        return _CELL_TYPES.get(attribute.key)

    def computed(self, students: list[int], attributes: Sequence[Attribute]) -> pd.DataFrame:
        """Those of the attributes that the study works out itself, by student."""
        raise NotImplementedError

    def values(self, students: StudentQuerySet, attributes: Sequence[Attribute]) -> pd.DataFrame:
        return self.read(students, attributes)[0]

    def read(
        self, students: StudentQuerySet, attributes: Sequence[Attribute], **also: str
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The attributes, and any other fields that are asked for."""
        frame, facts = _read_records(students, attributes, also)
        computed = self.computed(frame.index.tolist(), attributes)
        for key in frame.columns.intersection(computed.columns):
            frame[key] = computed[key].to_numpy()
        return frame, facts

    def table_of(
        self, students: StudentQuerySet, attributes: Sequence[Attribute], *, label: str, cohort: str
    ) -> StudyTable:
        audited = [
            each
            for each in self.attributes()
            if each.kind == "category" and (each.protected or each.key in _LINKS)
        ]
        wanted = list(dict.fromkeys([*attributes, *audited]))
        frame, facts = self.read(students, wanted, _label=label, _cohort=cohort)
        # An evaluation is plain JSON, so its groups are named in English until they are shown.
        names = [getattr(each.label, "template", each.label) for each in audited]
        return StudyTable(
            attributes=[
                replace(each, names=each.names or _present_names(each.key)) for each in attributes
            ],
            frame=frame[[each.key for each in attributes]],
            labels=facts["_label"],
            cohorts=facts["_cohort"],
            groups=frame[[each.key for each in audited]].set_axis(names, axis=1),
        )


def _present_names(key: str) -> list[tuple[int, str]]:
    model: Any = _LINKS.get(key)
    return list(model.objects.values_list("pk", "name")) if model else []


def _key_of(extra: ExtraAttribute) -> str:
    return f"{extra.name} (extra)" if extra.name in LOOKUPS else extra.name


def _read_records(
    students: StudentQuerySet, attributes: Sequence[Attribute], also: dict[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The attributes, and the other fields asked for, from one query so that they agree."""
    keys = {each.key for each in attributes}
    lookups = {key: lookup for key, lookup in LOOKUPS.items() if key in keys}
    extras = [each for each in ExtraAttribute.objects.all() if _key_of(each) in keys]
    # In order of ID, so that the same records give the same model however they were imported.
    rows = read_frame(
        students.order_by("number"), "pk", *["extra"] * bool(extras), **lookups, **also
    ).set_index("pk")
    columns = {key: rows[key] for key in lookups}
    if extras:
        by_name = extra_columns(rows["extra"], extras)
        columns |= {_key_of(each): by_name[each.name] for each in extras}

    frame = pd.DataFrame(index=rows.index)
    for attribute in attributes:
        values = columns.get(attribute.key, pd.Series(None, rows.index, dtype=object))
        if attribute.key in _LINKS:
            names = dict([*_present_names(attribute.key), *attribute.names])
            values = each_distinct(values, names.get)
        if attribute.kind == "number":
            frame[attribute.key] = pd.to_numeric(values, errors="coerce").astype(float)
        else:
            frame[attribute.key] = each_distinct(values, as_category)
    return frame, rows[list(also)]
