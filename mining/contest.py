"""A new training against the published model, on the same students, whom neither has seen."""

import numpy as np
import pandas as pd

from gradcast.phrases import Phrase
from graduates.models import Student
from mining.learners.evaluation import MIN_BACKTEST_ROWS
from mining.learners.metrics import row_losses
from mining.learners.shrinkage import LOWEST_PROBABILITY
from mining.models import TrainedModel
from mining.studies.base import Study, StudyTable

# The same model, fitted twice and once read from its stored form, must count as a tie.
_ROUNDING = 1e-6


class Contest:
    """A study with stages is judged on all its stages together."""

    def __init__(self, published: TrainedModel) -> None:
        self._published = published
        self._by_stage = {member.stage: member for member in published.family()}
        self._students: set[int] = set()
        self._new_losses: list[float] = []
        self._old_losses: list[float] = []

    def add(self, study: Study, table: StudyTable, held_out: pd.DataFrame) -> None:
        """Set one stage's held-out chances against the published model of that stage."""
        old = self._by_stage.get(study.options.term)
        if old is None or table.cohorts is None or "trained_cohorts" not in old.headline:
            return
        cohorts = table.cohorts.loc[held_out.index]
        # Without a cohort, nobody can tell whether the published model has seen a student.
        unseen = cohorts.index[cohorts.notna() & ~cohorts.isin(old.headline["trained_cohorts"])]
        if unseen.empty:
            return
        attributes = old.load_attributes()
        inputs = study.values(Student.objects.among(unseen.tolist()), attributes)
        inputs = inputs.assign(**dict.fromkeys(each.key for each in study.withheld(attributes)))
        chances = pd.DataFrame(
            old.load_predictor().predict_proba(inputs), inputs.index, old.classes
        )
        answers = table.labels.loc[inputs.index]
        self._students.update(inputs.index)
        self._new_losses += _losses(held_out, answers)
        self._old_losses += _losses(chances, answers)

    @property
    def has_enough_students(self) -> bool:
        return len(self._students) >= MIN_BACKTEST_ROWS

    @property
    def new_is_no_worse(self) -> bool:
        return bool(np.mean(self._new_losses) <= np.mean(self._old_losses) + _ROUNDING)

    def in_words(self) -> Phrase:
        model, count = self._published.title, f"{len(self._students):,}"
        if "trained_cohorts" not in self._published.headline:
            return Phrase("%(model)s does not say which cohorts it learnt from.", model=model)
        if not self.has_enough_students:
            return Phrase(
                "Students with a known outcome whom neither has seen: %(count)s. A comparison "
                "needs %(fewest)s.",
                count=count,
                fewest=MIN_BACKTEST_ROWS,
            )
        return Phrase(
            "On %(count)s students whom neither had seen, its held-out log loss is %(new)s, "
            "and that of %(model)s is %(old)s. Lower is better.",
            count=count,
            model=model,
            new=f"{np.mean(self._new_losses):.4f}",
            old=f"{np.mean(self._old_losses):.4f}",
        )


def _losses(chances: pd.DataFrame, answers: pd.Series) -> list[float]:
    """A class that a model never met has the lowest chance, as it has in a fold."""
    classes = pd.Index(list(dict.fromkeys([*chances.columns, *answers.unique()])))
    aligned = chances.reindex(index=answers.index, columns=classes, fill_value=0).to_numpy(float)
    floored = np.maximum(aligned, LOWEST_PROBABILITY)
    floored /= floored.sum(axis=1, keepdims=True)
    return list(row_losses(classes.get_indexer(answers), floored))
