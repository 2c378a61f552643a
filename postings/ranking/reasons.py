"""The words that a posting shares with an interest, as people would read them."""

import numpy as np

from postings.ranking.index import Index
from postings.ranking.matrices import entries
from postings.ranking.queries import Queries
from postings.ranking.text import HAN_RUN, grams_of, terms_of, words_of

MOST_WORDS = 5


def matched_words(
    index: Index, queries: Queries, texts: list[str], causes: list[int], position: int
) -> tuple[str, ...]:
    """Spelled as in the title, or else as the student wrote them."""
    in_title = _spellings(index.titles[index.title_of[position]])
    found: list[str] = []
    for cause in causes:
        asked = _spellings(texts[cause])
        columns, weights = entries(queries.own, cause)
        for column in columns[np.argsort(-weights, kind="stable")]:
            holders, _ = entries(index.gains, column)
            place = holders.searchsorted(np.int32(position))
            if place < len(holders) and holders[place] == position:
                term = index.terms[column]
                found.append(in_title.get(term) or asked.get(term) or index.words[column])
        if not found:
            found += _spelled_alike(list(in_title.values()), list(asked.values()))
    words = list(dict.fromkeys(found))
    whole = [word for word in words if not _is_part(word, words)]
    return tuple(whole[:MOST_WORDS])


def _spellings(text: str) -> dict[str, str]:
    words = words_of(text)
    return {term: word for term, word in zip(terms_of(words), words, strict=True) if term}


def _spelled_alike(words: list[str], asked: list[str]) -> list[str]:
    wanted = {gram for word in asked for gram in grams_of(word)}
    return [word for word in words if np.mean([gram in wanted for gram in grams_of(word)]) > 0.3]


def _is_part(word: str, words: list[str]) -> bool:
    return bool(HAN_RUN.match(word)) and any(word in other for other in words if other != word)
