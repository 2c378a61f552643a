"""The study `partnerships`: what the review panel's grades go with."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any

import pandas as pd
from django.utils.translation import gettext_lazy as _

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from mining.studies.base import Attribute, Study, StudyTable, TargetClass
from partnerships.models import Grade, Indicator, Scheme
from partnerships.results import Result, appraisals_for, results_of

STUDY = "partnerships"
_FEWEST_EMPLOYERS = 5


class PartnershipStudy(Study):
    name = STUDY
    label = _("Partnerships")
    page = "partnership-study"
    default_algorithm = "fuzzy-c45"
    subjects = _("appraisals")
    how_to_get_targets = _("Enter or import more appraisals, of more than one grade.")
    how_to_get_attributes = _("Enter or import the indicators' values.")

    def classes(self) -> list[TargetClass]:
        return [TargetClass(each, each, adverse=each == Grade.C) for each in Grade.values]

    def attributes(self) -> list[Attribute]:
        return [Attribute(each.code, each.label, "number") for each in Indicator.objects.all()]

    def built_in_labels(self) -> dict[str, str]:
        return {each.key: each.label for each in self.attributes()}

    def withheld(self, attributes: Sequence[Attribute]) -> list[Attribute]:
        return []

    def is_known_beforehand(self, attribute: Attribute) -> bool:
        return True

    def weights(self) -> Mapping[str, float]:
        """The scheme's, around 1, which is what an indicator without one gets."""
        shares = {each.code: each.share for each in Scheme.objects.latest().criteria if each.share}
        usual = fmean(shares.values())
        return {code: share / usual for code, share in shares.items()} | dict(super().weights())

    def training_table(self, attributes: Sequence[Attribute]) -> StudyTable:
        by_panel = [each for each in self._results if each.appraisal.panel_grade]
        cases = by_panel or [each for each in self._results if each.score.grade]
        if len(cases) < self.fewest_rows:
            raise RefusalError(
                Phrase(
                    "Too few graded cases: %(count)s appraisals have a grade from the panel, and "
                    "at least %(fewest)s are needed.",
                    count=len(by_panel),
                    fewest=self.fewest_rows,
                )
            )
        if len({each.appraisal.partnership.employer_id for each in cases}) < _FEWEST_EMPLOYERS:
            raise RefusalError(
                Phrase(
                    "The graded cases must be of at least %(fewest)s employers.",
                    fewest=_FEWEST_EMPLOYERS,
                )
            )
        index = pd.Index([each.appraisal.pk for each in cases])
        labels = [each.appraisal.panel_grade or each.score.grade for each in cases]
        restates = labels == [each.score.grade for each in cases]
        keys = [each.key for each in attributes]
        return StudyTable(
            attributes=list(attributes),
            frame=pd.DataFrame([each.score.values for each in cases], index, keys, float),
            labels=pd.Series(labels, index, object),
            together=pd.Series([each.appraisal.partnership.employer_id for each in cases], index),
            is_formula=restates,
            caveat=Phrase(
                "These grades come from the weighted score alone, so the tree only restates the "
                "formula. No accuracy is claimed."
            )
            if restates
            else "",
        )

    def findings(self, table: StudyTable, held_out: pd.DataFrame) -> dict[str, Any]:
        from partnerships.proposals import disagreements, proposed_shares

        return {
            "shares": proposed_shares(table.frame, table.labels, self.weights()),
            "disagreements": disagreements(table.labels, held_out),
        }

    @cached_property
    def _results(self) -> list[Result]:
        order = ["partnership__employer__name", "partnership__name", "year_id"]
        return results_of(appraisals_for(None).order_by(*order))
