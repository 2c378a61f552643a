"""Sentence vectors, from the optional `semantic` extra."""

from collections import OrderedDict
from collections.abc import Sequence
from importlib.util import find_spec
from threading import Lock
from typing import Any

import numpy as np

from postings.ranking.matrices import inverse
from postings.ranking.text import runs_of

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CACHED_TEXTS = 25_000
# With fewer titles than about this, their mean and spread say little, and count for little.
PRIOR_TITLES = 500
SHRINKAGE = 3  # only directions with several times the mean variance are played down much


def require_extra() -> None:
    if not find_spec("sentence_transformers"):
        raise ImportError("Semantic ranking needs an extra: pip install 'gradcast[semantic]'")


class Encoder:
    """One model for a whole process, loaded when it is first needed."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model: Any = None
        self._recent: OrderedDict[str, np.ndarray] = OrderedDict()
        self._model_lock, self._cache_lock = Lock(), Lock()

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        with self._model_lock:  # Its tokeniser is not thread-safe.
            if self._model is None:
                require_extra()
                from sentence_transformers import SentenceTransformer

                self._model = SentenceTransformer(self.name, trust_remote_code=False)
            vectors = self._model.encode(
                list(texts), normalize_embeddings=True, show_progress_bar=False
            )
        vectors = np.array(vectors, np.float16)
        # A model gives even an empty text a meaning, and one that is near to many others.
        vectors[[not runs_of(text) for text in texts]] = 0
        return vectors

    def encode_queries(self, texts: Sequence[str]) -> np.ndarray:
        with self._cache_lock:
            known = {text: self._recent[text] for text in texts if text in self._recent}
        vectors = self.complete(texts, known)
        with self._cache_lock:
            for text, vector in zip(texts, vectors, strict=True):
                self._recent[text] = vector.copy()
                self._recent.move_to_end(text)
            while len(self._recent) > CACHED_TEXTS:
                self._recent.popitem(last=False)
        return vectors

    def complete(self, texts: Sequence[str], known: dict[str, np.ndarray]) -> np.ndarray:
        """The vectors of all the texts, encoding only those that are not known."""
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known = known | dict(zip(new, self.encode(new), strict=True))
        return np.array([known[text] for text in texts])


_encoders: dict[str, Encoder] = {}


def encoder(name: str) -> Encoder:
    return _encoders.setdefault(name, Encoder(name))


def whitening(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A centre and a map that play down what all job titles share, and so part them better."""
    vectors = vectors.astype(np.float32)
    centre = vectors.sum(axis=0) / (len(vectors) + PRIOR_TITLES)
    vectors -= centre
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    prior = SHRINKAGE * (len(vectors) + PRIOR_TITLES) / max(vectors.shape[1], 1)
    return centre, axes * (variances + prior) ** -0.5


def whiten(vectors: np.ndarray, centre: np.ndarray, whitener: np.ndarray) -> np.ndarray:
    white = (vectors - centre) @ whitener
    white *= (vectors.any(axis=1) * inverse(np.linalg.norm(white, axis=1)))[:, None]
    return white
