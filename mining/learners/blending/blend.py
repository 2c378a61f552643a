"""A fitted ensemble, and its stored form. It predicts without the libraries that trained it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from mining.learners.blending.codebook import Codebook, encode_columns
from mining.learners.blending.evidence import Groups
from mining.learners.blending.grove import Grove
from mining.learners.columns import named_columns, require_columns
from mining.learners.conditions import Condition

FORMAT = 1
DOUBT = 0.001  # spread evenly over the classes, so that no forecast is 0 or 1
TINY = 1e-300
CHUNK_CELLS = 250_000  # of rows x attributes x classes, explained at a time


@dataclass(eq=False, repr=False)
class Blend:
    """Class scores add up: a typical row's, each attribute's effect, and the groves' leaves."""

    classes: list[Any]
    attributes: list[str]
    class_counts: list[int]
    codebooks: list[Codebook]  # of the attributes that are used
    intercept: np.ndarray  # the mean scores of the training rows
    effects: list[np.ndarray]  # codes x classes for each codebook, with a mean of 0
    groves: list[Grove]
    influence: list[float]  # each codebook's mean effect on the training rows' forecasts
    groups: list[Groups]  # for each attribute
    gaps: list[dict[str, Any]]
    make_up: str

    @property
    def baseline(self) -> np.ndarray:
        """Return the forecast for a typical row, from which `explain` starts."""
        return _probabilities(self.intercept)

    @property
    def n_leaves(self) -> int:
        return max(sum(grove.n_leaves for grove in self.groves), 1)

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        from mining.learners.blending.grove_walk import add_scores  # loads numba

        codes = self._encode(frame)
        scores = np.tile(self.intercept, (len(codes), 1))
        for position, effect in enumerate(self.effects):
            scores += effect[codes[:, position]]
        for grove in self.groves:
            add_scores(grove, codes, scores)
        return _probabilities(scores)

    def explain(self, frame: pd.DataFrame) -> np.ndarray:
        """Return rows x attributes x classes, which sum over attributes to forecast - baseline."""
        codes = self._encode(frame)
        contributions = np.zeros((len(codes), len(self.attributes), len(self.classes)))
        used = [self.attributes.index(codebook.name) for codebook in self.codebooks]
        step = max(CHUNK_CELLS // max(len(used) * len(self.classes), 1), 1)
        for start in range(0, len(codes), step):
            rows = slice(start, start + step)
            contributions[rows, used] = _as_probabilities(
                self._credits(codes[rows]), self.intercept
            )
        return contributions

    def evidence(
        self, attribute: str, column: Any
    ) -> tuple[np.ndarray, list[tuple[Condition, list[int]]]]:
        """Group the training rows by this attribute alone, and find each cell's group.

        Return each cell's position among the groups (-1 if its own had under 5 rows), and each
        group's condition and class counts.
        """
        if attribute not in self.attributes:
            raise ValueError(f"The model has no attribute called {attribute!r}.")
        return self.groups[self.attributes.index(attribute)].find(pd.Series(column).array)

    def importances(self) -> dict[str, float]:
        """Return each used attribute's share of the contributions' mean size, largest first."""
        total = sum(self.influence)
        pairs = zip(self.codebooks, self.influence, strict=True)
        shares = {codebook.name: size / total for codebook, size in pairs if size}
        return dict(sorted(shares.items(), key=lambda share: -share[1]))

    def missing_report(self) -> list[dict[str, Any]]:
        """List the attributes that had missing cells in training, or were dropped."""
        return [dict(entry) for entry in self.gaps]

    def describe(self) -> str:
        return self.make_up

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": "blend",
            "format": FORMAT,
            "classes": list(self.classes),
            "attributes": list(self.attributes),
            "class_counts": list(self.class_counts),
            "codebooks": [asdict(codebook) for codebook in self.codebooks],
            "intercept": self.intercept.tolist(),
            "effects": [effect.tolist() for effect in self.effects],
            "groves": [grove.to_json() for grove in self.groves],
            "influence": list(self.influence),
            "groups": [groups.to_json() for groups in self.groups],
            "missing_report": self.missing_report(),
            "make_up": self.make_up,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Blend":
        if stored.get("kind") != "blend" or stored.get("format") != FORMAT:
            raise ValueError(
                f"This model is not a blend in format {FORMAT}, which this version reads. "
                "Upgrade Gradcast, or train the model again."
            )
        groves = [Grove.from_json(grove) for grove in stored["groves"]]
        sizes = len(stored["codebooks"]), len(stored["classes"])
        if not all(grove.stays_within(*sizes) for grove in groves):  # The kernels check no bounds.
            raise ValueError("This stored model is damaged. Train the model again.")
        return cls(
            classes=list(stored["classes"]),
            attributes=list(stored["attributes"]),
            class_counts=list(stored["class_counts"]),
            codebooks=[Codebook(**codebook) for codebook in stored["codebooks"]],
            intercept=np.array(stored["intercept"], np.float64),
            effects=[np.array(effect, np.float64) for effect in stored["effects"]],
            groves=groves,
            influence=list(stored["influence"]),
            groups=[Groups.from_json(groups) for groups in stored["groups"]],
            gaps=stored["missing_report"],
            make_up=stored["make_up"],
        )

    def _encode(self, frame: pd.DataFrame) -> np.ndarray:
        columns = named_columns(frame)
        require_columns(columns, [codebook.name for codebook in self.codebooks])
        return encode_columns(self.codebooks, columns, len(frame))

    def _credits(self, codes: np.ndarray) -> np.ndarray:
        """Return what each used attribute adds to each row's scores."""
        from mining.learners.blending.grove_walk import add_credits  # loads numba

        credits = np.empty((*codes.shape, len(self.classes)))
        for position, effect in enumerate(self.effects):
            credits[:, position] = effect[codes[:, position]]
        for grove in self.groves:
            add_credits(grove, codes, credits)
        return credits


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _probabilities(scores: np.ndarray) -> np.ndarray:
    return (1 - DOUBT) * _softmax(scores) + DOUBT / scores.shape[-1]


def _as_probabilities(credits: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    """Turn credits to the scores into changes of probability, with the same exact total.

    A class's change `p - b` is `L (ln p - ln b)`, where L is the logarithmic mean of p and b. And
    `ln p - ln b` is its change of score less a constant: the L-weighted mean of those changes,
    because probabilities sum to 1. Both steps are linear, so they apply to each attribute's credit.
    """
    start = np.maximum(_softmax(intercept), TINY)
    end = np.maximum(_softmax(intercept + credits.sum(axis=1)), TINY)
    growth = np.log(end / start)
    mean = start * np.divide(np.expm1(growth), growth, out=np.ones_like(end), where=growth != 0)
    shift = np.einsum("rac,rc->ra", credits, mean / mean.sum(axis=1, keepdims=True))
    return (1 - DOUBT) * mean[:, None] * (credits - shift[:, :, None])
