"""What can be chosen for one training, whichever the study and the interface."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from graduates.models.students import MOST_TERMS

SEARCH = "auto"


@dataclass(frozen=True)
class TrainingOptions:
    # Keys of attributes.
    leave_out: Sequence[str] = ()
    allow_protected: Sequence[str] = ()
    allow_suspect: Sequence[str] = ()
    add: Sequence[str] = ()
    bands: bool = False
    # A coefficient for each attribute, or SEARCH, optionally for the sake of one class.
    adjustments: Mapping[str, float] | str = field(default_factory=dict)
    adjust_for: str = ""
    priorities: Mapping[str, float] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    # For `graduation`: the last term that a model may see.
    term: int = 0
    # For `curriculum`: the major's primary key, or None for all students.
    major: int | None = None
    # For a study of an uploaded table.
    table: int | None = None
    target: str = ""

    def learner_parameters(self, algorithm: str) -> dict[str, Any]:
        """Those of the options that this algorithm takes."""
        if algorithm == "corr-id3" and (self.adjustments == SEARCH or self.adjust_for):
            return {"adjustments": SEARCH, "adjust_for": self.adjust_for or None}
        if algorithm == "corr-id3" and self.adjustments:
            return {"adjustments": self.adjustments}
        if algorithm == "priority-id3" and self.priorities:
            return {"priorities": self.priorities}
        if algorithm == "fuzzy-c45" and self.weights:
            return {"weights": self.weights}
        return {}

    def for_attributes(self, keys: Collection[str]) -> "TrainingOptions":
        """Without whatever it says of other attributes, such as one that is barred since."""
        kept: dict[str, Any] = {
            name: [key for key in getattr(self, name) if key in keys]
            for name in ("leave_out", "allow_protected", "allow_suspect")
        }
        for name in ("adjustments", "priorities", "weights"):
            if (given := getattr(self, name)) != SEARCH:
                kept[name] = {key: each for key, each in given.items() if key in keys}
        return replace(self, **kept)

    @property
    def weighted(self) -> list[str]:
        return [*([] if isinstance(self.adjustments, str) else self.adjustments), *self.priorities]

    def check(self, algorithms: Sequence[str]) -> None:
        if (self.adjustments or self.adjust_for) and "corr-id3" not in algorithms:
            raise RefusalError(Phrase("Only corr-id3 has adjustment coefficients."))
        if not 0 <= self.term <= MOST_TERMS:
            raise RefusalError(Phrase("A term is a number from 1 to %(most)s.", most=MOST_TERMS))
        if self.priorities and "priority-id3" not in algorithms:
            raise RefusalError(Phrase("Only priority-id3 has priorities."))
        if self.weights and "fuzzy-c45" not in algorithms:
            raise RefusalError(Phrase("Only fuzzy-c45 has weights."))
        if not all(0 <= each <= 1000 for each in self.weights.values()):
            raise RefusalError(Phrase("A weight runs from 0 to 1,000."))
        if not isinstance(self.adjustments, str):
            if self.adjustments and self.adjust_for:
                raise RefusalError(Phrase("Give the coefficients, or a class to search them for."))
            if not all(0 <= each <= 1 for each in self.adjustments.values()):
                raise RefusalError(Phrase("An adjustment coefficient runs from 0 to 1."))
        if not all(0 <= each <= 1000 for each in self.priorities.values()):
            raise RefusalError(Phrase("A priority runs from 0 to 1,000."))
