"""The ranker's interface."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from postings.ranking import scoring, sentences
from postings.ranking.choosing import choose
from postings.ranking.glancing import is_glancing
from postings.ranking.index import Index
from postings.ranking.matrices import from_rows
from postings.ranking.profile import Interest, Match, Profile
from postings.ranking.queries import read
from postings.ranking.reasons import matched_words

if TYPE_CHECKING:
    import pandas as pd

RECENT_FEEDBACK = 10  # saves, and dismissals, that say something about other postings
LIKE = 0.5  # the weight of a saved posting, as an interest
DISLIKE = 0.8  # the share of its score that a dismissed posting's twin loses
MAIN_CAUSE = 0.25  # of what the greatest cause added


class Ranker:
    """Once it is fitted or loaded, threads may share it."""

    def __init__(self, semantic: bool | str = False) -> None:
        self.semantic = semantic
        if semantic:
            sentences.require_extra()

    def fit(self, frame: "pd.DataFrame", previous: "Ranker | None" = None) -> Self:
        """`previous` lends its sentence vectors to the titles that it knows."""
        from postings.ranking.building import build  # Only fitting needs pandas and scikit-learn.

        model = sentences.DEFAULT_MODEL if self.semantic is True else str(self.semantic or "")
        return self._hold(build(frame, model, previous._index if previous else None))

    def dump(self) -> bytes:
        return self._index.dump()

    @classmethod
    def load(cls, data: bytes) -> Self:
        """Raises ValueError for what this release did not store."""
        ranker, index = cls(), Index.load(data)
        ranker.semantic = index.model or False
        return ranker._hold(index)

    def _hold(self, index: Index) -> Self:
        self._index = index
        self._meanings = sentences.whiten(index.vectors, index.centre, index.whitener)
        self.categories_ = [index.groups[group] for group in index.group_of.tolist()]
        return self

    def rank(self, query: str, top: int = 10) -> list[int]:
        """Row positions, best first. Those with nothing in common follow in their own order."""
        if top <= 0 or not self.categories_:
            return []
        queries = read(self._index, [query])
        [(_, scores)] = scoring.scores(self._index, queries, self._meanings, connected_only=False)
        return np.argsort(-scores, kind="stable")[:top].tolist()

    def recommend(
        self, profile: Profile, top: int = 20, boost: np.ndarray | None = None, varied: bool = False
    ) -> list[Match]:
        """Postings with a real connection, best first, without those saved or dismissed.

        A lone interest is taken for a search, and may repeat one title, unless it is `varied`.
        """
        index, interests = self._index, profile.interests
        factors = self._factors(profile, boost)
        liked = list(dict.fromkeys(map(int, profile.liked)))[-RECENT_FEEDBACK:]
        if top <= 0 or not factors.any() or not (interests or liked):
            return []
        texts = [interest.text for interest in interests] + self._titles(liked)
        weights = [interest.weight for interest in interests] + [LIKE] * len(liked)
        no_details = csr_array((len(interests), len(index.terms)), dtype=np.float32)
        queries = read(index, texts, vstack([no_details, index.key_terms[liked]], format="csr"))

        found = list(scoring.scores(index, queries, self._meanings, connected_only=True))
        for interest, (positions, scores) in zip(interests, found, strict=False):
            if interest.is_inferred:
                scores[is_glancing(index, interest.text, positions)] = 0
        values = [
            scores * factors[positions] * max(0, float(weight))
            for weight, (positions, scores) in zip(weights, found, strict=True)
        ]
        parts = from_rows([positions for positions, _ in found], values, len(factors))

        matches = []
        for position, added in choose(parts, index.title_of, top, varied or len(texts) > 1):
            order = np.argsort(-added, kind="stable").tolist()
            causes = [cause for cause in order if added[cause] >= MAIN_CAUSE * added.max()]
            likes = (liked[cause - len(interests)] for cause in causes if cause >= len(interests))
            match = Match(
                position=position,
                score=float(added.sum()),
                interests=tuple(cause for cause in causes if cause < len(interests))[:3],
                like=next(likes, None),
                words=matched_words(index, queries, texts, causes[:3], position),
                category=self.categories_[position],
            )
            matches.append(match)
        return matches

    def affinity(self, texts: Sequence[str | Interest], position: int) -> np.ndarray:
        """How well each text fits one posting, from 0 for no real connection to 1."""
        self._check([position])
        if not len(texts):
            return np.zeros(0)
        interests = [Interest(each) if isinstance(each, str) else each for each in texts]
        worded = np.array([each.text for each in interests], object)
        distinct, places = np.unique(worded, return_inverse=True)
        queries = read(self._index, distinct.tolist())
        meanings = self._meanings[self._index.title_of[[position]]]
        fit = scoring.direct_fit(self._index.only(position), queries, meanings)[places, 0]
        for row in np.flatnonzero(fit):
            if interests[row].is_inferred:
                fit[row] *= not is_glancing(self._index, worded[row], np.array([position]))[0]
        return fit.astype(float)

    def _titles(self, positions: Sequence[int]) -> list[str]:
        return [self._index.titles[self._index.title_of[position]] for position in positions]

    def _check(self, positions: Sequence[int]) -> None:
        if strays := [each for each in positions if not 0 <= each < len(self.categories_)]:
            raise IndexError(f"There is no posting at position {strays[0]}.")

    def _factors(self, profile: Profile, boost: np.ndarray | None) -> np.ndarray:
        """What multiplies each posting's score."""
        size = len(self.categories_)
        factors = np.ones(size, np.float32) if boost is None else np.array(boost, np.float32)
        if factors.shape != (size,) or not (np.isfinite(factors) & (factors >= 0)).all():
            raise ValueError(f"A boost is {size} finite numbers, none of them negative.")
        self._check(seen := [*profile.liked, *profile.disliked])
        factors[seen] = 0
        if disliked := list(profile.disliked)[-RECENT_FEEDBACK:]:
            queries = read(self._index, self._titles(disliked))
            close = scoring.title_closeness(self._index, queries, self._meanings)
            factors *= (1 - DISLIKE * np.square(close)).prod(axis=0)[self._index.title_of]
        return factors
