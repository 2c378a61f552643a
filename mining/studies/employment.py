"""The study `employment`: where will a graduate be placed?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from employment.importers.cells import ABILITY, BAND
from employment.models import OutcomeClass, SummaryRules
from employment.models.summaries import NUMBER_BEHIND
from employment.open_outcomes import UNKNOWN, in_open_cohort, outcome_is_open
from gradcast.frames import each_distinct, read_frame
from gradcast.importing.cell_types import CellType
from gradcast.importing.numbers import readings
from gradcast.phrases import Phrase
from graduates.importers.cells import CLASS_CADRE, ENGLISH_LEVEL, GENDER
from graduates.importers.extras import extra_columns
from graduates.models import AttributeUse, College, ExtraAttribute, Major, Student
from graduates.models.students import StudentQuerySet
from mining.studies.base import Attribute, Study, StudyTable, TargetClass, as_category
from mining.studies.course_attributes import course_attribute, course_key, course_values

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
_LOOKUPS = {attribute.key: lookup for attribute, lookup in _RECORDED.items()}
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
# A number replaces its band if it is known for this share of those who have the band.
_NUMBER_COVERAGE = 0.9


class EmploymentStudy(Study):
    name = "employment"
    label = _("graduates' outcomes")
    forecasts_students = True
    subjects = _("earlier graduates")
    adverse_words = _("not placed")
    how_to_get_targets = _("Import the outcomes of earlier cohorts.")
    how_to_get_attributes = _(
        "Import their majors, grades or awards, or keep a summary file's own "
        "columns with “accept new” (--accept-new)."
    )

    def attributes(self) -> list[Attribute]:
        extras = [
            Attribute(_key_of(each), each.name, each.kind, each.use == AttributeUse.PROTECTED)
            for each in ExtraAttribute.objects.exclude(use=AttributeUse.NEVER)
        ]
        added = [course_attribute(key, as_band=self.options.bands) for key in self.options.add]
        recorded = [replace(each, label=Phrase(each.label)) for each in _RECORDED]
        return [*recorded, *added, *extras]

    def built_in_labels(self) -> dict[str, str]:
        return {each.key: Phrase(each.label) for each in _RECORDED}

    def shown_value(self, key: str, value: str) -> str:
        is_built_in = key in _CELL_TYPES or key in self.options.add
        return str(_VALUES.get(value, value)) if is_built_in else value

    def shown_group(self, column: str, value: str) -> tuple[str, str]:
        key = _KEYS_BY_LABEL.get(column)
        return (gettext(column), self.shown_value(key, value)) if key else (column, value)

    def is_known_beforehand(self, attribute: Attribute) -> bool:
        return attribute.key in _LOOKUPS or attribute.key in self.options.add

    def key_to_add(self, name: str) -> str:
        return course_key(name)

    def classes(self) -> list[TargetClass]:
        return [
            TargetClass(each.code, each.label, None if each.placed is None else not each.placed)
            for each in OutcomeClass.objects.all()
        ]

    def awaiting_forecast(self) -> StudentQuerySet:
        return Student.objects.counted().filter(outcome_is_open(), opted_out=False)

    def cell_type(self, attribute: Attribute) -> CellType | None:
        is_band = self.options.bands and attribute.key in self.options.add
        return BAND if is_band else _CELL_TYPES.get(attribute.key)

    def completed(self, given: Mapping[str, object]) -> Mapping[str, object]:
        rules, given = SummaryRules.objects.get(), dict(given)
        for band, number in NUMBER_BEHIND.items():
            for key in (band, number):
                if (value := readings(str(given.get(key))).get("point")) is not None:
                    given[number] = value
                    given[band] = rules.band_of(band, value)
        for key in self.options.add if self.options.bands else ():
            if (value := readings(str(given.get(key))).get("point")) is not None:
                given[key] = rules.band_of("basic_grade", value)
        return given

    def training_table(self, attributes: Sequence[Attribute]) -> StudyTable:
        known = Student.objects.counted().exclude(UNKNOWN)
        students, caveat = known.exclude(in_open_cohort()), ""
        if students.count() < min(self.fewest_rows, known.count()):
            students = known
            caveat = Phrase(
                "Closed cohorts have too few outcomes, so the model learnt from all that "
                "are known so far, this year's included. Early signers are not typical: "
                "read its forecasts with care."
            )
        targets = {"_label": "summary__outcome_class__code", "_cohort": "cohort_id"}
        audited = [
            each
            for each in self.attributes()
            if each.kind == "category" and (each.protected or each.key in _LINKS)
        ]
        frame, facts = self._read(students, list(dict.fromkeys([*attributes, *audited])), targets)
        # An evaluation is plain JSON, so its groups are named in English until they are shown.
        names = [getattr(each.label, "template", each.label) for each in audited]
        groups = frame[[each.key for each in audited]].set_axis(names, axis=1)
        frame = frame[[each.key for each in attributes]]
        chosen = [
            replace(each, names=_present_names(each.key))
            for each in self._number_or_band(list(attributes), frame)
        ]
        frame = frame[[each.key for each in chosen]]
        return StudyTable(chosen, frame, facts["_label"], facts["_cohort"], groups, caveat=caveat)

    def backtest_rates(self, table: StudyTable, held_out: pd.DataFrame) -> dict[str, Any] | None:
        from mining.learners.final_rates import backtest

        adverse = {each.code: each.adverse for each in self.classes()}
        if any(adverse[code] is None for code in held_out):
            return None
        finished = Student.objects.among(held_out.index.tolist()).exclude(in_open_cohort())
        graduates = read_frame(
            finished.order_by("number"),
            "pk",
            cohort="cohort_id",
            group="major_id",
            placed="summary__placed",
            reported_on="summary__outcome__reported_on",
        ).set_index("pk")
        chance = held_out[[code for code in held_out if not adverse[code]]].sum(axis=1)
        return backtest(graduates.assign(chance=chance.reindex(graduates.index)))

    def values(self, students: StudentQuerySet, attributes: Sequence[Attribute]) -> pd.DataFrame:
        return self._read(students, attributes, {})[0]

    def _read(
        self, students: StudentQuerySet, attributes: Sequence[Attribute], also: dict[str, str]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        frame, facts = _read_records(students, attributes, also)
        for attribute in attributes:
            if attribute.key in self.options.add:
                frame[attribute.key] = course_values(attribute, frame.index.tolist()).to_numpy()
        return frame, facts

    def _number_or_band(
        self, attributes: list[Attribute], earlier: pd.DataFrame
    ) -> list[Attribute]:
        """Numbers say more, but an office may have only bands for some of its years."""
        if self.options.bands:
            return [
                each for each in attributes if each.kind != "number" or each.key not in _LOOKUPS
            ]
        paired = [a for a in attributes if a.key in {*NUMBER_BEHIND, *NUMBER_BEHIND.values()}]
        waiting = self.waiting_values(paired)
        unwanted = set()
        for band, number in NUMBER_BEHIND.items():
            if band in earlier and number in earlier:
                has_numbers = all(
                    rows[number].count() >= _NUMBER_COVERAGE * rows[band].count()
                    for rows in (earlier, waiting)
                )
                unwanted.add(band if has_numbers else number)
        return [each for each in attributes if each.key not in unwanted]


def _present_names(key: str) -> list[tuple[int, str]]:
    model: Any = _LINKS.get(key)
    return list(model.objects.values_list("pk", "name")) if model else []


def _key_of(extra: ExtraAttribute) -> str:
    return f"{extra.name} (extra)" if extra.name in _LOOKUPS else extra.name


def _read_records(
    students: StudentQuerySet, attributes: Sequence[Attribute], also: dict[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The attributes, and the other fields asked for, from one query so that they agree."""
    keys = {each.key for each in attributes}
    lookups = {key: lookup for key, lookup in _LOOKUPS.items() if key in keys}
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
