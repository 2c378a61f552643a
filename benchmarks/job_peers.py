"""What the job ranker is compared with. Each gives queries × titles of scores."""

import re

import numpy as np
import rjieba
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CHARACTER_GRAMS = {"en": (2, 4), "zh": (1, 2)}


def bm25(titles: list[str], queries: list[str], language: str) -> np.ndarray:
    def words(text: str) -> list[str]:
        return re.findall(r"\w+", " ".join(rjieba.cut_for_search(text)).lower())

    counter = CountVectorizer(analyzer=words)
    counts = counter.fit_transform(titles).toarray()
    holders, lengths = (counts > 0).sum(axis=0), counts.sum(axis=1, keepdims=True)
    rarity = np.log(1 + (len(titles) - holders + 0.5) / (holders + 0.5))
    k1, b = 1.5, 0.75
    weights = rarity * counts * (k1 + 1) / (counts + k1 * (1 - b + b * lengths / lengths.mean()))
    return counter.transform(queries) @ weights.T


def _characters(language: str) -> TfidfVectorizer:
    sizes = CHARACTER_GRAMS[language]
    return TfidfVectorizer(analyzer="char_wb", ngram_range=sizes, sublinear_tf=True)


def character_tf_idf(titles: list[str], queries: list[str], language: str) -> np.ndarray:
    reader = _characters(language).fit(titles)
    return (reader.transform(queries) @ reader.transform(titles).T).toarray()


def clusters_and_network(titles: list[str], queries: list[str], language: str) -> np.ndarray:
    """The paper's "clustering with deep learning": a network learns k-means' clusters, and
    titles rank by how far it puts them in the query's."""
    reader = _characters(language).set_params(min_df=2)
    vectors = reader.fit_transform(titles)
    labels = KMeans(100, n_init=1, random_state=0).fit_predict(vectors)
    network = MLPClassifier((128, 64), tol=0.01, random_state=0).fit(vectors, labels)
    asked, held = (network.predict_proba(each) for each in (reader.transform(queries), vectors))
    return normalize(asked) @ normalize(held).T


def minilm(titles: list[str], queries: list[str]) -> np.ndarray:
    from sentence_transformers import SentenceTransformer

    vectors = SentenceTransformer(MINILM).encode(queries + titles, normalize_embeddings=True)
    return vectors[: len(queries)] @ vectors[len(queries) :].T
