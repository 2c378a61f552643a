"""The tree learners as scikit-learn estimators."""

from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from mining.learners import criteria
from mining.learners.c45_fitting import C45Fitter
from mining.learners.columns import declared_values, named_columns
from mining.learners.encoding import CodedAttribute, encode_attribute
from mining.learners.fitting import TreeFitter
from mining.learners.fuzzy_fitting import PLAIN_SHRINKAGE, FuzzyFitter, encode_fuzzy
from mining.learners.id3_choice import root_scores
from mining.learners.inputs import TableClassifier, as_frame, read_labels
from mining.learners.lines import as_lines
from mining.learners.memberships import default_overlap
from mining.learners.repeats import find_repeats
from mining.learners.shortlist import find_idle
from mining.learners.sweep import sweep
from mining.learners.tree import Tree
from mining.learners.tuning import Settings, tune, untuned
from mining.learners.workspace import Problem


class TreeLearner(TableClassifier):
    """Numeric columns split at thresholds, and all others are categories. Cells may be missing."""

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, self.tree_ = self._fit_tree(X, y)
        self._note_columns(X, self.tree_.attributes)
        return self

    def apply(self, X: Any) -> np.ndarray:
        """Return the node at which each row stops."""
        frame = self._named(X)
        return self.tree_.apply(frame)

    def predict_proba(self, X: Any) -> np.ndarray:
        frame = self._named(X)
        return self.tree_.predict_proba(frame)

    def predict(self, X: Any) -> np.ndarray:
        frame = self._named(X)
        return self.classes_[self.tree_.likeliest(frame)]  # `take` would first widen the positions

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self.tree_.n_leaves

    def _fit_tree(self, X: Any, y: Any) -> tuple[np.ndarray, Tree]:
        """Return the classes and the fitted tree."""
        raise NotImplementedError

    def _named(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self._read_rows(X, self.tree_.attributes)


class ID3(TreeLearner):
    """ID3 by information gain, pruned, with shrunk probabilities.

    shrinkage: how far small nodes are drawn towards their parents. None chooses it, the trust in
        the guide and the pruning penalty by cross-validation inside the training data.
    adjustments: attribute name to a coefficient from 0 to 1, which favours that attribute.
        "auto" finds them by a sweep inside the training data, which is left in `sweep_`.
    adjust_for: the class whose accuracy against the rest that sweep raises. None is all classes.
    random_state: seeds the inner folds.
    """

    criterion: Any = criteria.information_gain

    def __init__(
        self,
        shrinkage: float | None = None,
        adjustments: dict[str, float] | str | None = None,
        adjust_for: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.shrinkage = shrinkage
        self.adjustments = adjustments
        self.adjust_for = adjust_for
        self.random_state = random_state

    def prepare(self, X: Any, y: Any) -> TreeFitter:
        """Return the coded training data, before any adjustment."""
        if self.shrinkage is not None:
            _check_shrinkage(self.shrinkage)
        return TreeFitter(*_encode(X, y, exact=False))

    def settings_for(self, problem: Problem, seed: Any) -> Settings:
        """Return how to shrink and prune a tree grown on these rows."""
        if self.shrinkage is None:
            return tune(self.criterion, problem, np.random.default_rng(seed))
        return untuned(problem, float(self.shrinkage))

    def _fit_tree(self, X: Any, y: Any) -> tuple[np.ndarray, Tree]:
        fitter = self.prepare(X, y)
        self.sweep_, adjustments = None, self.adjustments
        if adjustments == "auto":
            # A rare class can be absent from one fold of an evaluation, which must not fail.
            if self.adjust_for in (None, *fitter.classes.tolist()):
                self.sweep_ = sweep(self, fitter, self.adjust_for, self.random_state, None)
            adjustments = self.sweep_["adjustments"] if self.sweep_ else None
        self.adjustments_ = _by_attribute("adjustment", adjustments, fitter.columns, highest=1)
        fitter.favour({name: 1 + alpha for name, alpha in self.adjustments_.items()})
        settings = self.settings_for(fitter.problem, self.random_state)
        self.shrinkage_, self.trust_, self.penalty_ = settings
        return fitter.classes, fitter.fit(self.criterion, settings)


class CorrelationID3(ID3):
    """Correlation-coefficient simplified ID3. Its parameters are those of `ID3`."""

    criterion = criteria.correlation_score


class CorrectionID3(ID3):
    """ID3 with each gain divided by the number of values. Its parameters are those of `ID3`."""

    criterion = criteria.gain_per_value


class PriorityID3(ID3):
    """ID3 with each gain multiplied by its attribute's priority.

    priorities: attribute name to a number of at least 0. An attribute that is not named takes its
        share of the attributes' correlations with the class. Other parameters are those of `ID3`.
    """

    def __init__(
        self,
        priorities: dict[str, float] | None = None,
        shrinkage: float | None = None,
        adjustments: dict[str, float] | str | None = None,
        adjust_for: Any = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(shrinkage, adjustments, adjust_for, random_state)
        self.priorities = priorities

    def prepare(self, X: Any, y: Any) -> TreeFitter:
        fitter = super().prepare(X, y)
        given = _by_attribute("priority", self.priorities, fitter.columns, highest=np.inf)
        correlations = root_scores(criteria.correlation, fitter.problem)
        shares = correlations / (correlations.sum() or 1)
        fitter.favour(dict(zip(fitter.names, shares.tolist(), strict=True)) | given)
        return fitter


class C45(TreeLearner):
    """Quinlan's C4.5, release 8, with the trees and predicted classes of Weka's default J48.

    Ties go to the earlier column, and to the earlier class: in a `Categorical`'s order, or sorted.

    shrinkage: how far small nodes are drawn towards their parents. It never changes the class.
    """

    def __init__(self, shrinkage: float = 20.0) -> None:
        self.shrinkage = shrinkage

    def _fit_tree(self, X: Any, y: Any) -> tuple[np.ndarray, Tree]:
        _check_shrinkage(self.shrinkage)
        attributes, classes, labels = _encode(X, y, exact=True)
        fitter = C45Fitter(attributes, classes, labels, declared_values(y) or classes.tolist())
        return classes, fitter.fit_c45(float(self.shrinkage))


class FuzzyC45(TreeLearner):
    """C4.5 on overlapping low, medium and high bands. A row goes down every branch, in parts.

    weights: attribute name to a number of at least 0, which multiplies its gain ratio. An
        attribute that is not named has 1.
    optimised: first drop attributes that repeat another, and a wide table's numbers that add
        nothing to a few others. Then prune on held-out cases.
    overlap: the share of training rows that lie partly in each of two neighbouring bands. 0 gives
        crisp bands, and None a share that narrows with more rows.
    shrinkage: how far small nodes are drawn towards their parents. None chooses it along with the
        pruning, or without `optimised` is 10.
    random_state: seeds the inner folds, and the sample in which repeats are sought.
    """

    def __init__(
        self,
        weights: dict[str, float] | None = None,
        optimised: bool = True,
        overlap: float | None = None,
        shrinkage: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.weights = weights
        self.optimised = optimised
        self.overlap = overlap
        self.shrinkage = shrinkage
        self.random_state = random_state

    def _fit_tree(self, X: Any, y: Any) -> tuple[np.ndarray, Tree]:
        if self.shrinkage is not None:
            _check_shrinkage(self.shrinkage)
        if self.overlap is not None and not _within(self.overlap, 1):
            raise ValueError(f"overlap must be a number from 0 to 1, not {self.overlap!r}.")
        frame = as_frame(X)
        columns = named_columns(frame)
        classes, labels = read_labels(y, len(frame))
        weights = _by_attribute("weight", self.weights, columns, highest=np.inf)
        if not np.isfinite(list(weights.values())).all():
            raise ValueError("A weight cannot be infinite.")
        rng = np.random.default_rng(self.random_state)
        repeats, idle = {}, set()
        if self.optimised:
            lines = as_lines(columns, labels, rng)
            repeats = find_repeats(lines, weights)
            idle = find_idle(lines, weights, repeats)
        overlap = default_overlap(len(labels)) if self.overlap is None else float(self.overlap)
        attributes = [
            encode_fuzzy(name, column, labels, len(classes), overlap)
            for name, column in columns.items()
            if name not in repeats and name not in idle
        ]
        fitter = FuzzyFitter(attributes, classes, labels, weights)
        given = None if self.shrinkage is None else float(self.shrinkage)
        if self.optimised:
            self.shrinkage_, self.penalty_ = fitter.tune(given, rng)
        else:
            self.shrinkage_, self.penalty_ = PLAIN_SHRINKAGE if given is None else given, 0.0
        return classes, fitter.fit_fuzzy(
            self.shrinkage_, self.penalty_, attributes=list(columns), repeats=repeats
        )


def _encode(X: Any, y: Any, exact: bool) -> tuple[list[CodedAttribute], np.ndarray, np.ndarray]:
    """Return the coded attributes, the classes, and each row's position among the classes."""
    frame = as_frame(X)
    columns = named_columns(frame)
    classes, labels = read_labels(y, len(frame))
    attributes = [encode_attribute(name, column, exact=exact) for name, column in columns.items()]
    return attributes, classes, labels


def _check_shrinkage(shrinkage: Any) -> None:
    if not _within(shrinkage, np.inf):
        raise ValueError(f"shrinkage must be a number of at least 0, not {shrinkage!r}.")


def _by_attribute(
    kind: str, given: Any, names: Collection[str], highest: float
) -> dict[str, float]:
    """Check a parameter that maps attribute names to numbers."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ValueError(f"Give each {kind} under its column's name, not as {given!r}.")
    for name, value in given.items():
        if name not in names:
            raise ValueError(f"The {kind} for {name!r} cannot be used: there is no such column.")
        if not _within(value, highest):
            allowed = f"0 to {highest}" if np.isfinite(highest) else "at least 0"
            raise ValueError(f"The {kind} for {name!r} must be {allowed}, not {value!r}.")
    return {name: float(value) for name, value in given.items()}


def _within(value: Any, highest: float) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= highest
