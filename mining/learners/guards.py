"""Find attributes that give the answer away, or only name the row."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kruskal

from gradcast.phrases import Phrase
from mining.learners.columns import distinct_values, holds_numbers, named_columns, read_numbers
from mining.learners.encoding import encode_labels
from mining.learners.folds import Split, splits_of, stratified_folds

SAMPLE_ROWS = 10_000
MIN_ROWS = 10

# A name never decides alone. It lowers the evidence that is needed.
OUTCOME_NAME = re.compile(
    r"\b(salary|salaries|wages?|pay|ctc|earnings|employer|company|job|offer|destination|gaji)\b"
    r"|薪|工资|单位|雇主|公司|岗位|职位|去向|签约"
)
EARLIER_NAME = re.compile(
    r"\b(expected|desired|preferred|previous|prior|parents?|father|mother|family|intern(ship)?)\b"
    r"|期望|意向|父|母|家庭|实习|培养"
)
IDENTIFIER_NAME = re.compile(
    r"\b(u?u?id|no|name|surname|e ?mail|phone|mobile|serial|passport|index|unnamed|nim|nama)\b"
    r"|\b(student|roll|row|card|registration) ?(id|number)\b|号|姓名|邮箱|电话|手机|身份证"
)
RANK_NAME = re.compile(r"\brank(ing)?\b|排名|名次")


def suspect_attributes(frame: pd.DataFrame, labels: Any) -> list[dict[str, str]]:
    """List the attributes that a model should not see, in column order, each with the reason."""
    if len(labels) != len(frame):
        raise ValueError("The labels must have one entry for every row.")
    if len(frame) < MIN_ROWS:
        return []
    classes, actual = encode_labels(pd.Series(labels).array)
    rng = np.random.default_rng(0)
    sample = np.sort(rng.permutation(len(frame))[:SAMPLE_ROWS])
    actual = actual[sample].astype(np.intp)
    halves = splits_of(stratified_folds(actual, 2, rng))
    found = []
    for name, column in named_columns(frame).items():
        attribute = _Attribute(name, column[sample], actual, halves)
        if why := _filled_for_some_classes(attribute, classes):
            found.append({"attribute": name, "kind": "leak", "why": why})
        elif why := _names_the_row(attribute):
            found.append({"attribute": name, "kind": "identifier", "why": why})
        elif why := _decides_the_class(attribute):
            found.append({"attribute": name, "kind": "leak", "why": why})
    return found


class _Attribute:
    """A column's cells as positions among its values, which are in order if they are numbers."""

    def __init__(self, name: str, column: Any, actual: np.ndarray, halves: list[Split]) -> None:
        self.actual, self.halves = actual, halves
        self.words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", name).lower()
        self.sounds_like_outcome = bool(
            OUTCOME_NAME.search(self.words) and not EARLIER_NAME.search(self.words)
        )
        self.is_number = holds_numbers(column)
        if self.is_number:
            self.codes, self.values = pd.factorize(read_numbers(name, column), sort=True)
        else:
            self.codes, self.values = distinct_values(column)
        self.present = self.codes >= 0

    def without_filler(self) -> np.ndarray:
        """Mark the cells that are neither blank nor one class's standard entry, such as 0."""
        rows = self.halves[0].train[self.present[self.halves[0].train]]
        if not len(rows):
            return self.present
        pairs = np.column_stack([self.codes[rows], self.actual[rows]])
        distinct, counts = np.unique(pairs, axis=0, return_counts=True)
        shares = counts / (np.bincount(self.actual[rows])[distinct[:, 1]] + MIN_ROWS)
        return self.present & (self.codes != distinct[shares.argmax(), 0])


def _filled_for_some_classes(attribute: _Attribute, classes: np.ndarray) -> str | None:
    """Catch a salary, say, which only those in work have."""
    told = attribute.sounds_like_outcome
    # Each way to read "filled", with the least share of the other classes that must be filled.
    readings = [(attribute.present, 0.0 if told else 0.3, Phrase("blank"))]
    if len(attribute.values) > (2 if told else 10):
        readings.append(
            (attribute.without_filler(), 0.0 if told else 0.9, Phrase("blank or the same"))
        )
    for filled, least_filled, state in readings:
        blank = _blank_classes(attribute, filled, least_filled)
        if len(blank):
            names, *others = (f"“{name}”" for name in classes[blank[:3]].tolist())
            for other in others:
                names = Phrase("%(one)s or %(other)s", one=names, other=other)
            return Phrase(
                "It is %(state)s for nearly every row whose outcome is %(names)s, but not "
                "for the others, so it is probably known only after the outcome.",
                state=state,
                names=names,
            )
    return None


def _blank_classes(attribute: _Attribute, filled: np.ndarray, least_filled: float) -> np.ndarray:
    """Return the classes that one half of the rows shows to be blank, if the other half agrees."""
    told, actual, (train, test) = (
        attribute.sounds_like_outcome,
        attribute.actual,
        attribute.halves[0],
    )
    sizes = np.bincount(actual[train], minlength=actual.max() + 1)
    rates = np.bincount(actual[train], filled[train], len(sizes)) / np.maximum(sizes, 1)
    blank = np.flatnonzero((sizes > 0) & (rates <= (0.2 if told else 0.02) * rates.max()))
    in_blank = np.isin(actual[test], blank)
    if in_blank.all() or not in_blank.any():
        return blank[:0]
    stray, usual = filled[test][in_blank].mean(), filled[test][~in_blank].mean()
    # Chance can leave a class blank if few cells are filled on either side.
    expected = filled[test].sum() * in_blank.mean()
    if told:
        return blank if stray <= 0.2 * usual and expected >= 3 else blank[:0]
    # A few small classes among many may simply not have been measured.
    matters = in_blank.mean() >= 0.15 or len(blank) >= len(sizes) / 4
    agrees = stray <= 0.02 * usual and usual >= least_filled and expected >= 8
    return blank if matters and agrees else blank[:0]


def _names_the_row(attribute: _Attribute) -> str | None:
    n_present = int(attribute.present.sum())
    if n_present < MIN_ROWS:
        return None
    distinct = len(attribute.values) / n_present
    told = bool(IDENTIFIER_NAME.search(attribute.words))
    if attribute.is_number:
        if distinct >= 0.9 and _is_serial(attribute, told):
            return Phrase("It is a serial or ID number, so it says nothing of new rows.")
    elif distinct >= 0.9 or (told and distinct >= 0.5):
        return Phrase(
            "Most rows have a value of their own, like a name, so it says nothing of new rows."
        )
    return None


def _is_serial(attribute: _Attribute, told: bool) -> bool:
    """Tell whole numbers that count rows, or are long codes, from those that measure something."""
    values = attribute.values
    if not np.isfinite(values).all() or values[0] < 0 or (values % 1).any():
        return False
    if RANK_NAME.search(attribute.words):
        return False
    long_codes = values[0] >= 1e6 and values[-1] < (10 if values[0] >= 1e9 else 1.5) * values[0]
    if told or long_codes:
        return True
    if len(values) < 2 * MIN_ROWS:
        return False
    in_row_order = (np.diff(attribute.codes[attribute.present]) > 0).all()
    consecutive = (np.diff(values) == 1).mean() >= 0.9
    return bool(in_row_order or (consecutive and not _differs_by_class(attribute)))


def _differs_by_class(attribute: _Attribute) -> bool:
    """A class rank is consecutive like a serial number, but it goes with the outcome."""
    codes, actual = attribute.codes[attribute.present], attribute.actual[attribute.present]
    samples = [codes[actual == label] for label in np.unique(actual)]
    return len(samples) > 1 and kruskal(*samples).pvalue < 0.001


def _decides_the_class(attribute: _Attribute) -> str | None:
    guesses = _guesses(attribute)
    if guesses < MIN_ROWS:
        return None
    mistakes = _mistakes(attribute)
    # The strongest honest predictors, such as an iris's petals, leave about 6% of the mistakes.
    if mistakes > (0.5 if attribute.sounds_like_outcome else 0.03) * guesses:
        return None
    accuracy = 1 - mistakes / len(attribute.actual)
    return Phrase(
        "By itself it gives the outcome of %(accuracy)s of held-out rows, so it "
        "probably restates the outcome or follows from it.",
        accuracy=f"{accuracy:.0%}",
    )


def _guesses(attribute: _Attribute) -> int:
    """Count the mistakes of always guessing the commonest class."""
    return int(len(attribute.actual) - np.bincount(attribute.actual).max())


def _mistakes(attribute: _Attribute) -> int:
    """Count the mistakes of guessing each half's classes from the other's, by this column alone."""
    codes, actual = attribute.codes, attribute.actual
    mistakes = 0
    for train, test in attribute.halves:
        seen, commonest = _commonest_classes(codes[train], actual[train])
        # An unseen number takes the class of the next one up.
        nearest = seen.searchsorted(codes[test]).clip(max=len(seen) - 1)
        guess = commonest[nearest]
        if not attribute.is_number:
            guess[seen[nearest] != codes[test]] = np.bincount(commonest).argmax()
        mistakes += int(np.count_nonzero(guess != actual[test]))
    return mistakes


def _commonest_classes(codes: np.ndarray, actual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the codes in order, and the commonest class of each."""
    n_classes = actual.max() + 1
    pairs, counts = np.unique(codes.astype(np.int64) * n_classes + actual, return_counts=True)
    pairs = pairs[np.argsort(-counts, kind="stable")]
    seen, first = np.unique(pairs // n_classes, return_index=True)
    return seen, pairs[first] % n_classes
