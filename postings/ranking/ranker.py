"""Ranks postings by the words that they share with a profile."""

import json
import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from postings.ranking.profile import Match, Profile


def words_of(text: str) -> set[str]:
    import rjieba

    return {word for word in rjieba.cut(text.lower()) if re.match(r"\w\w", word)}


class Ranker:
    def __init__(self, semantic: bool | str = False) -> None:
        self.semantic = semantic

    def fit(self, frame: Any, previous: "Ranker | None" = None) -> Self:
        table = frame.reindex(columns=["title", "description", "category"]).fillna("").astype(str)
        return self._hold(*(table[column].tolist() for column in table))

    def _hold(self, titles: list[str], descriptions: list[str], categories: list[str]) -> Self:
        self.titles, self.descriptions, self.categories_ = titles, descriptions, categories
        self.words = [words_of(f"{a} {b}") for a, b in zip(titles, descriptions, strict=True)]
        return self

    def _fit_of(self, text: str, position: int) -> float:
        asked = words_of(text)
        shared = len(asked & self.words[position]) + len(asked & words_of(self.titles[position]))
        return shared / max(2 * len(asked), 1)

    def rank(self, query: str, top: int = 10) -> list[int]:
        return sorted(range(len(self.titles)), key=lambda row: -self._fit_of(query, row))[:top]

    def recommend(self, profile: Profile, top: int = 20, boost: Any = None) -> list[Match]:
        matches = []
        asked = set().union(*(words_of(each.text) for each in profile.interests))
        for row in set(range(len(self.titles))) - set(profile.disliked):
            parts = [each.weight * self._fit_of(each.text, row) for each in profile.interests]
            likes = {each: self._fit_of(self.titles[each], row) for each in profile.liked}
            score = (sum(parts) + sum(likes.values())) * (1 if boost is None else boost[row])
            if score > 0:
                causes = tuple(int(i) for i in np.argsort(parts)[::-1][:3] if parts[i])
                like = max(likes, key=likes.__getitem__) if any(likes.values()) else None
                words = tuple(sorted(asked & self.words[row]))[:5]
                matches.append(Match(row, float(score), causes, like, words, self.categories_[row]))
        return sorted(matches, key=lambda match: -match.score)[:top]

    def affinity(self, texts: Sequence[str], position: int) -> np.ndarray:
        return np.array([self._fit_of(text, position) for text in texts])

    def dump(self) -> bytes:
        return json.dumps([self.titles, self.descriptions, self.categories_]).encode()

    @classmethod
    def load(cls, data: bytes) -> Self:
        return cls()._hold(*json.loads(bytes(data)))
