"""The study `curriculum`: which course groups go with a good outcome?"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
from django.utils.translation import gettext_lazy as _

from courses.group_scores import GroupScores, group_scores
from courses.models import CourseGroup
from employment.models import SummaryRules
from employment.open_outcomes import UNKNOWN, in_open_cohort
from gradcast.errors import RefusalError
from gradcast.frames import with_none
from gradcast.phrases import Phrase
from graduates.models import Student
from graduates.models.students import StudentQuerySet
from mining.curriculum.rating import rated
from mining.studies.base import Attribute, Study, StudyTable, TargetClass

GOOD, MODERATE = "good", "moderate"
# Enough of each kind for ten folds, and to find a recommendation on some and test it on others.
FEWEST_GRADUATES, FEWEST_OF_A_KIND = 60, 10


def scores_of(students: pd.DataFrame) -> GroupScores:
    """By the office's rules, for students with a `major` and a `cohort`."""
    rules = SummaryRules.objects.get()
    return group_scores(
        students,
        attempt_rule=rules.attempt_rule,
        pass_mark=rules.pass_mark,
        a_from=rules.excellent_from,
        b_from=rules.good_from,
    )


@dataclass
class Graduates:
    # Those who are learnt from, as `rated` gives them.
    usable: pd.DataFrame
    scores: GroupScores
    cleaning: dict[str, int]
    caveat: str


class CurriculumStudy(Study):
    """On each group's mean score, or with `bands` on its letter."""

    name = "curriculum"
    label = _("course groups and outcomes")
    default_algorithm = "c45"
    folds = 10
    subjects = _("earlier graduates")
    how_to_get_targets = _("Import the outcomes of earlier cohorts.")
    how_to_get_attributes = _("Give the courses groups, in a grades file or on the major's plan.")

    def classes(self) -> list[TargetClass]:
        return [
            TargetClass(GOOD, Phrase("Good outcome")),
            TargetClass(MODERATE, Phrase("Moderate outcome")),
        ]

    def attributes(self) -> list[Attribute]:
        kind = "category" if self.options.bands else "number"
        return [Attribute(name, name, kind) for name in self._names.values()]

    def withheld(self, attributes: Sequence[Attribute]) -> list[Attribute]:
        return []

    def is_known_beforehand(self, attribute: Attribute) -> bool:
        return True

    def on_letters(self) -> "CurriculumStudy":
        """The same graduates, not read again."""
        study = CurriculumStudy(replace(self.options, bands=True))
        study.graduates = self.graduates
        return study

    def training_table(self, attributes: Sequence[Attribute]) -> StudyTable:
        usable, scores = self.graduates.usable, self.graduates.scores
        frame = (with_none(scores.letters) if self.options.bands else scores.means).loc[
            usable.index
        ]
        frame = frame.rename(columns=self._names)
        taken = [each for each in attributes if each.key in frame]
        labels = usable["good"].map({True: GOOD, False: MODERATE})
        return StudyTable(
            taken, frame[[each.key for each in taken]], labels, caveat=self.graduates.caveat
        )

    @cached_property
    def graduates(self) -> Graduates:
        known = Student.objects.counted().exclude(UNKNOWN)
        known = known.filter(major=self.options.major) if self.options.major else known
        with suppress(RefusalError):
            return _gathered(known.exclude(in_open_cohort()), "")
        return _gathered(
            known,
            Phrase("This includes a cohort that is still open. Early signers are not typical."),
        )

    @cached_property
    def _names(self) -> dict[int, str]:
        return dict(CourseGroup.objects.values_list("pk", "name"))


def _gathered(students: StudentQuerySet, caveat: str) -> Graduates:
    everyone, cleaning = rated(students)
    rateable = everyone[everyone["good"].notna()]
    scores = scores_of(rateable)
    usable = rateable[scores.means.notna().any(axis=1)].astype({"good": bool})
    cleaning |= {"missed_exams": scores.missed_exams, "without_grades": len(rateable) - len(usable)}
    _check_enough(usable["good"], len(rateable))
    return Graduates(usable, scores, cleaning, caveat)


def _check_enough(good: pd.Series, rateable: int) -> None:
    if len(good) < FEWEST_GRADUATES <= rateable:
        raise RefusalError(
            Phrase(
                "Only %(count)s of these graduates have grades in a course group, and %(needed)s "
                "are needed. Give the courses groups, in a grades file or on the major's plan.",
                count=len(good),
                needed=FEWEST_GRADUATES,
            )
        )
    if len(good) < FEWEST_GRADUATES:
        raise RefusalError(
            Phrase(
                "There are too few outcomes: %(count)s graduates have both grades in a course "
                "group and an outcome to rate, and %(needed)s are needed.",
                count=len(good),
                needed=FEWEST_GRADUATES,
            )
        )
    if min(good.sum(), (~good).sum()) < FEWEST_OF_A_KIND:
        raise RefusalError(
            Phrase(
                "%(good)s outcomes are good and %(moderate)s moderate, and %(needed)s of each are "
                "needed. Check that outcomes have salaries, and the city tiers' thresholds.",
                good=int(good.sum()),
                moderate=int((~good).sum()),
                needed=FEWEST_OF_A_KIND,
            )
        )
