"""The open postings as they are indexed: a ranker, and what wishes are compared with."""

import io
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from postings.facts import Facts, Keywords, keywords
from postings.models import Posting
from postings.ranking import Ranker

_ARRAYS = ["keys", "place_codes", "highest_salaries", "for_the_experienced"]


@dataclass(eq=False)
class Catalogue:
    ranker: Ranker
    # The arrays have a value for each of the ranker's rows. Keys are in rising order.
    keys: np.ndarray
    place_codes: np.ndarray
    highest_salaries: np.ndarray
    for_the_experienced: np.ndarray
    places: tuple[str, ...]

    def __post_init__(self) -> None:
        # False for the postings that this process has since found closed. Opening one builds anew.
        self.may_be_open = np.ones(len(self), bool)

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def of_open_postings(cls, sentence_model: str, previous: Self | None) -> Self:
        known, rows = keywords(), []
        for each in Posting.objects.open().select_related("employer").order_by("pk").iterator():
            facts = Facts(each, known)
            # So that a search finds an employer or a city too. A long text loses its end.
            text = "\n".join([str(each.employer or ""), each.city, each.description])
            wishes = facts.city, facts.salary_to, facts.is_for_the_experienced
            rows.append((each.pk, each.title, text, each.category, *wishes))
        names = ["key", "title", "description", "category", "place", "salary", "senior"]
        frame = pd.DataFrame(rows, columns=names, dtype=object)
        ranker = Ranker(semantic=sentence_model == "default" or sentence_model or False)
        place_codes, places = pd.factorize(frame["place"])
        return cls(
            ranker.fit(frame, previous=previous.ranker if previous else None),
            frame["key"].to_numpy(np.int64),
            place_codes,
            frame["salary"].to_numpy(np.float32),
            frame["senior"].to_numpy(bool),
            tuple(places),
        )

    def dump(self) -> bytes:
        file = io.BytesIO()
        texts = {"ranker": self.ranker.dump(), "places": json.dumps(self.places).encode()}
        arrays = {name: np.frombuffer(text, np.uint8) for name, text in texts.items()}
        np.savez(file, allow_pickle=False, **arrays, **{n: getattr(self, n) for n in _ARRAYS})
        return file.getvalue()

    @classmethod
    def load(cls, packed: bytes) -> Self:
        with np.load(io.BytesIO(packed), allow_pickle=False) as stored:
            return cls(
                ranker=Ranker.load(stored["ranker"].tobytes()),
                places=tuple(json.loads(stored["places"].tobytes())),
                **{name: stored[name] for name in _ARRAYS},
            )

    def positions_of(self, keys: Iterable[int]) -> dict[int, int]:
        """For those of the postings that are indexed."""
        wanted = list(keys)
        found = zip(wanted, np.searchsorted(self.keys, wanted).tolist(), strict=True)
        return {key: at for key, at in found if at < len(self) and self.keys[at] == key}

    def in_city(self, known: Keywords, city: str) -> np.ndarray:
        return _places_in(self.places, known, city)[self.place_codes]


# Not a method, whose cache would keep a replaced catalogue in memory.
@lru_cache(200)
def _places_in(places: tuple[str, ...], known: Keywords, city: str) -> np.ndarray:
    return np.fromiter(map(known.test_for(city), places), bool)
