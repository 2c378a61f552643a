"""One learner's fit and forecast for each fold, in a form that another process can take over."""

import io
import json
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from mining.learners.columns import holds_numbers, named_columns, read_categories, read_numbers
from mining.learners.convergence import loss_by_splits
from mining.learners.folds import Split
from mining.learners.tree import Tree

_TRAIN, _TEST = 1, 2


class Paper(NamedTuple):
    """What one fold yields."""

    forecast: np.ndarray
    seconds: float
    convergence: list[float]

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        facts, arrays = _unpacked(packed)
        return cls(arrays[0], *facts)


@dataclass
class Sitting:
    learner: Any
    frame: pd.DataFrame
    classes: np.ndarray
    actual: np.ndarray
    splits: list[Split]
    with_convergence: bool = False

    def __len__(self) -> int:
        return len(self.splits)

    def timed_fit(self, positions: np.ndarray) -> tuple[Any, float]:
        model, (frame, labels) = clone(self.learner), self._rows(positions)
        started = time.perf_counter()
        model.fit(frame, labels)
        return model, time.perf_counter() - started

    def do(self, fold: int) -> bytes:
        """The fold's Paper, packed."""
        model, seconds = self.timed_fit(self.splits[fold].train)
        frame, labels = self._rows(self.splits[fold].test)
        forecast = np.zeros((len(frame), len(self.classes)))
        forecast[:, self.classes.searchsorted(model.classes_)] = model.predict_proba(frame)
        has_curve = self.with_convergence and isinstance(getattr(model, "tree_", None), Tree)
        curve = loss_by_splits(model.tree_, frame, labels) if has_curve else []
        return _packed([seconds, curve], [forecast])

    def pack(self) -> bytes:
        """For a learner of this package, on numbers and text as a study gives them."""
        texts: dict[str, list[str] | None] = {}
        columns = []
        for name, column in named_columns(self.frame).items():
            if holds_numbers(column):
                cells, texts[name] = read_numbers(name, column), None
            else:
                cells, texts[name] = read_categories(column)
            columns.append(cells)
        sides = np.zeros((len(self.splits), len(self.actual)), np.int8)
        for side, split in zip(sides, self.splits, strict=True):
            side[split.train], side[split.test] = _TRAIN, _TEST
        kind = type(self.learner)
        learner = f"{kind.__module__}:{kind.__name__}", self.learner.get_params()
        facts = [learner, texts, self.classes.tolist(), self.with_convergence]
        return _packed(facts, [self.actual, sides, *columns])

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        facts, (actual, sides, *columns) = _unpacked(packed)
        (kind, parameters), texts, classes, with_convergence = facts
        frame = pd.DataFrame(
            {
                name: cells if values is None else np.array([*values, None], object)[cells]
                for (name, values), cells in zip(texts.items(), columns, strict=True)
            }
        )
        splits = [
            Split(*(np.flatnonzero(each == side) for side in (_TRAIN, _TEST))) for each in sides
        ]
        learner = resolve_name(kind)(**parameters)
        return cls(learner, frame, np.array(classes, object), actual, splits, with_convergence)

    def _rows(self, positions: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        # With their own labels, since a learner's parameter may name a class.
        return self.frame.iloc[positions], self.classes[self.actual[positions]]


# Yields each fold's number with what `do` gives for it, in any order.
Spread = Callable[[Sitting], Iterable[tuple[int, bytes]]]


def in_turn(sitting: Sitting) -> Iterator[tuple[int, bytes]]:
    return enumerate(map(sitting.do, range(len(sitting))))


def _packed(facts: Any, arrays: list[np.ndarray]) -> bytes:
    file = io.BytesIO()
    np.savez(file, np.frombuffer(json.dumps(facts).encode(), np.uint8), *arrays)
    return file.getvalue()


def _unpacked(packed: bytes) -> tuple[Any, list[np.ndarray]]:
    with np.load(io.BytesIO(packed), allow_pickle=False) as stored:
        facts, *arrays = stored.values()
    return json.loads(facts.tobytes()), arrays
