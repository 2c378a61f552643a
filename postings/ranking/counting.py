"""Counts the terms and n-grams of many texts, analysing each distinct word once."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.sparse import csr_array, hstack

from postings.ranking.matrices import presence, scale_columns, unit_rows
from postings.ranking.text import grams_of, runs_of, terms_of, words_of

# A title's rare words name the occupation, and its common ones only the rank.
RARITY_POWER = 1.5
WHOLE_TERMS = 0.2  # their share of a title's vector, beside n-grams


def tally(documents: Iterable[Iterable[str]]) -> tuple[csr_array, list[str]]:
    """Documents × tokens, and the tokens in sorted order."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    columns, starts = array("i"), array("i", [0])
    for tokens in documents:
        columns.extend(map(numbers.__getitem__, tokens))
        starts.append(len(columns))
    names = sorted(numbers)
    places = np.argsort([numbers[name] for name in names]).astype(np.int32)
    parts = (np.ones(len(columns), np.float32), places[np.asarray(columns)], np.asarray(starts))
    counts = csr_array(parts, shape=(len(starts) - 1, len(names)))
    counts.sum_duplicates()
    return counts, names


def count_terms(texts: Iterable[str]) -> tuple[csr_array, list[str], list[str]]:
    """Texts × terms, the terms, and the word that most often stands for each."""
    counts, words = tally(map(words_of, texts))
    stems = terms_of(words)
    stemming, terms = tally([stem] if stem else [] for stem in stems)
    usual = {stems[word]: words[word] for word in np.argsort(counts.sum(axis=0), kind="stable")}
    return counts @ stemming, terms, [usual[term] for term in terms]


def count_grams(texts: Iterable[str]) -> tuple[csr_array, list[str]]:
    counts, runs = tally(map(runs_of, texts))
    spelling, grams = tally(map(grams_of, runs))
    return counts @ spelling, grams


def rarity(holders: np.ndarray, total: int) -> np.ndarray:
    """Inverse document frequency, above 0 even for what every document holds."""
    return np.log((total + 1) / (holders + 0.5)).astype(np.float32)


def title_vectors(counts: csr_array, holders: np.ndarray, titles: int) -> csr_array:
    return unit_rows(scale_columns(presence(counts), rarity(holders, titles) ** RARITY_POWER))


def spelling_vectors(by_term: csr_array, by_gram: csr_array) -> csr_array:
    """Side by side, so that a dot product is a weighted mean of the two cosines."""
    return hstack([WHOLE_TERMS**0.5 * by_term, (1 - WHOLE_TERMS) ** 0.5 * by_gram], format="csr")


@dataclass
class Lookup:
    """Where some tokens stand in a sorted vocabulary."""

    tokens: list[str]
    vocabulary: list[str]

    def __post_init__(self) -> None:
        places = np.array([bisect_left(self.vocabulary, token) for token in self.tokens], np.int32)
        found = zip(self.tokens, places.tolist(), strict=True)
        self.known = np.array(
            [self.vocabulary[at : at + 1] == [token] for token, at in found], bool
        )
        self.places = places[self.known]

    def holders(self, starts: np.ndarray) -> np.ndarray:
        """How many documents hold each token, given the row starts of vocabulary × documents."""
        sizes = np.zeros(len(self.tokens), np.float32)
        sizes[self.known] = starts[self.places + 1] - starts[self.places]
        return sizes

    def move(self, matrix: csr_array) -> csr_array:
        """From texts × tokens to texts × vocabulary."""
        known = matrix[:, np.flatnonzero(self.known)]
        parts = (known.data, self.places[known.indices], known.indptr)
        return csr_array(parts, shape=(matrix.shape[0], len(self.vocabulary)))
