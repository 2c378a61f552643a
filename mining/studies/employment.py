"""The study `employment`: where will a graduate be placed?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from django.utils.translation import gettext_lazy as _

from employment.importers.cells import BAND
from employment.models import OutcomeClass, SummaryRules
from employment.models.summaries import NUMBER_BEHIND
from employment.open_outcomes import UNKNOWN, in_open_cohort, open_to_advice
from gradcast.frames import read_frame
from gradcast.importing.cell_types import CellType
from gradcast.importing.numbers import readings
from gradcast.phrases import Phrase
from graduates.models import Student
from graduates.models.students import StudentQuerySet
from mining.studies.base import Attribute, StudyTable, TargetClass
from mining.studies.course_attributes import course_attribute, course_key, course_values
from mining.studies.records import LOOKUPS, RecordsStudy

# A number replaces its band if it is known for this share of those who have the band.
_NUMBER_COVERAGE = 0.9


class EmploymentStudy(RecordsStudy):
    name = "employment"
    label = _("graduates' outcomes")
    subjects = _("earlier graduates")
    adverse_words = _("not placed")
    risk_words = _("risk of not being placed")
    how_to_get_targets = _("Import the outcomes of earlier cohorts.")
    how_to_get_attributes = _(
        "Import their majors, grades or awards, or keep a summary file's own "
        "columns with “accept new” (--accept-new)."
    )

    def attributes(self) -> list[Attribute]:
        added = [course_attribute(key, as_band=self.options.bands) for key in self.options.add]
        usual = super().attributes()
        return [*usual[: len(LOOKUPS)], *added, *usual[len(LOOKUPS) :]]

    def is_known_beforehand(self, attribute: Attribute) -> bool:
        return attribute.key in LOOKUPS or attribute.key in self.options.add

    def key_to_add(self, name: str) -> str:
        return course_key(name)

    def classes(self) -> list[TargetClass]:
        return [
            TargetClass(each.code, each.label, None if each.placed is None else not each.placed)
            for each in OutcomeClass.objects.all()
        ]

    def awaiting_forecast(self) -> StudentQuerySet:
        return open_to_advice()

    def cell_type(self, attribute: Attribute) -> CellType | None:
        is_band = self.options.bands and attribute.key in self.options.add
        return BAND if is_band else super().cell_type(attribute)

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
        table = self.table_of(
            students, attributes, label="summary__outcome_class__code", cohort="cohort_id"
        )
        chosen = self._number_or_band(table.attributes, table.frame)
        frame = table.frame[[each.key for each in chosen]]
        return replace(table, attributes=chosen, frame=frame, caveat=caveat)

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

    def computed(self, students: list[int], attributes: Sequence[Attribute]) -> pd.DataFrame:
        added = [each for each in attributes if each.key in self.options.add]
        return pd.DataFrame({each.key: course_values(each, students) for each in added})

    def _number_or_band(
        self, attributes: list[Attribute], earlier: pd.DataFrame
    ) -> list[Attribute]:
        """Numbers say more, but an office may have only bands for some of its years."""
        if self.options.bands:
            return [each for each in attributes if each.kind != "number" or each.key not in LOOKUPS]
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
