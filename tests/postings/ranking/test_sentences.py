import sys
import zlib
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

from postings.ranking import Ranker, sentences
from tests.conftest import need
from tests.postings.ranking.jobs import positions, titled, wanting


@pytest.fixture
def calls(monkeypatch):
    """Stands in for the library, and records what it is asked to load and to encode."""
    calls = SimpleNamespace(loaded=[], encoded=[])

    class Model:
        def __init__(self, name, **options):
            calls.loaded.append((name, options))

        def encode(self, texts, **options):
            calls.encoded += texts
            seeds = (zlib.crc32(text.encode()) for text in texts)
            return [np.random.default_rng(seed).normal(0, 1 / 8, 64) for seed in seeds]

    library = SimpleNamespace(SentenceTransformer=Model, __spec__=object())
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setattr(sentences, "_encoders", {})
    return calls


def test_without_the_extra_the_error_says_what_to_install(calls, monkeypatch):
    stored = Ranker(semantic=True).fit(titled("Chef")).dump()
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    sentences._encoders.clear()
    for attempt in (lambda: Ranker(semantic=True), lambda: Ranker.load(stored).rank("cook")):
        with pytest.raises(ImportError, match=r"gradcast\[semantic\]"):
            attempt()


def test_no_text_is_encoded_twice_and_the_model_loads_once(calls):
    first = Ranker("a-model").fit(titled("Chef", "Nurse", "Chef"))
    second = Ranker("a-model").fit(titled("Pilot", "Nurse"), previous=Ranker.load(first.dump()))
    loaded = Ranker.load(second.dump())
    assert loaded.recommend(wanting("nursing")) == second.recommend(wanting("nursing")) != []
    assert calls.encoded == ["Chef", "Nurse", "Pilot", "nursing"]
    assert calls.loaded == [("a-model", {"trust_remote_code": False})]


def test_another_model_does_not_lend_its_vectors(calls):
    Ranker("new").fit(titled("Chef"), previous=Ranker("old").fit(titled("Chef")))
    assert calls.encoded == ["Chef", "Chef"]


def test_the_least_recent_query_is_forgotten(calls, monkeypatch):
    monkeypatch.setattr(sentences, "CACHED_TEXTS", 2)
    for text in "abacab":
        sentences.encoder("a-model").encode_queries([text])
    assert calls.encoded == list("abcb")


def test_an_empty_corpus_needs_no_model(calls):
    assert Ranker.load(Ranker(semantic=True).fit(titled()).dump()).rank("chef") == []
    assert calls.loaded == []


def test_a_real_model_finds_synonyms():
    need(find_spec("sentence_transformers"), "The semantic extra")
    frame = titled("Software Engineer", "Registered Nurse", "Attorney", "Truck Driver")
    ranker = Ranker("sentence-transformers/all-MiniLM-L6-v2").fit(frame)
    assert positions(ranker.recommend(wanting("lawyer"))) == [2]
    assert ranker.recommend(wanting("", "zzqx blorf")) == []
    lawyer, gardener = ranker.affinity(["lawyer", "gardener"], 2)
    assert lawyer > gardener == 0
