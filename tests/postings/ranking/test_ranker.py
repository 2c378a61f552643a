import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postings.ranking import Ranker
from postings.ranking.profile import Interest, Profile
from tests.postings.ranking.jobs import JOBS, positions, titled, wanting


@pytest.fixture(scope="module")
def ranker():
    return Ranker().fit(JOBS)


@pytest.mark.parametrize(
    ("query", "position", "word"),
    [
        ("ACCOUNTING", 3, "accountant"),
        ("finance", 4, "financial"),
        ("patient", 6, "patient"),
        ("c++", 2, "c++"),
        ("ｆｉｒｍｗａｒｅ", 2, "firmware"),
        ("payrol clerck", 5, "payroll"),
        ("tax acountant", 3, "tax"),
        ("我想做数据分析", 8, "数据"),
        ("会计学", 9, "会计"),
        ("I would like a job in a hospital near my home town", 6, "hospital"),
    ],
)
def test_a_search_finds_its_posting_and_names_the_word(ranker, query, position, word):
    best = ranker.recommend(wanting(query))[0]
    assert (best.position, best.interests, best.like) == (position, (0,), None)
    assert word in best.words
    assert ranker.rank(query, 1) == [position]


@pytest.mark.parametrize("query", ["", "  ", "the of", "zzqx blorf", "warden", "厨师", "c#"])
def test_what_matches_no_word_recommends_nothing(ranker, query):
    assert ranker.recommend(wanting(query)) == []
    assert sorted(ranker.rank(query, 99)) == list(range(len(JOBS)))


def test_nothing_asked_and_nothing_held(ranker):
    assert ranker.rank("", 3) == [0, 1, 2]
    assert ranker.recommend(Profile()) == ranker.recommend(wanting("nurse"), 0) == []
    for frame in (JOBS[:0], pd.DataFrame()):
        empty = Ranker.load(Ranker().fit(frame).dump())
        assert empty.rank("nurse") == empty.recommend(wanting("nurse")) == empty.categories_ == []


def test_a_title_column_is_required():
    with pytest.raises(ValueError, match="title"):
        Ranker().fit(JOBS.drop(columns="title"))


def test_recommending_keeps_the_order_of_ranking(ranker):
    found = positions(ranker.recommend(wanting("audit ledgers")))
    assert len(found) == 3
    assert found == [position for position in ranker.rank("audit ledgers") if position in found]


def test_the_very_title_comes_before_a_crowd_of_near_ones():
    crowd = [f"Data Analyst Team Lead {letter}" for letter in "bcdfhjklnopqr"]
    others = [f"{letter * 4} Keeper" for letter in "bcdfhjklnopqr"]
    assert Ranker().fit(titled(*crowd, "Data Analyst", *others)).rank("data analyst", 1) == [13]


def test_a_score_spreads_to_a_title_that_shares_nothing_with_the_query():
    ranker = Ranker().fit(titled("Welder", "Pilot", "Litigation Counsel", "Litigation Attorney"))
    assert ranker.rank("attorney", 2) == [3, 2]


def test_boost_multiplies_and_bars(ranker):
    first, second = ranker.recommend(wanting("nurse"))
    boost = np.ones(len(JOBS))
    boost[[first.position, second.position]] = 0, 3
    [left] = ranker.recommend(wanting("nurse"), boost=boost)
    assert (left.position, left.score) == (second.position, pytest.approx(3 * second.score))


@pytest.mark.parametrize("boost", [[1.0], [-1.0] * 10, [np.nan] * 10])
def test_a_bad_boost_is_refused(ranker, boost):
    with pytest.raises(ValueError, match="boost"):
        ranker.recommend(wanting("nurse"), boost=boost)


def test_a_position_that_is_not_held_is_refused(ranker):
    with pytest.raises(IndexError):
        ranker.recommend(Profile(liked=[-1]))
    with pytest.raises(IndexError):
        ranker.affinity(["nurse"], 10)


def test_weights_decide_between_interests_and_causes_are_true(ranker):
    for weights, cause in (((1, 0.2), 1), ((0.2, 1), 2)):
        interests = [Interest("pottery"), *map(Interest, ("nurse", "tax"), weights)]
        matches = ranker.recommend(Profile(interests))
        assert matches[0].interests == (cause,)
        assert {m.position: m.interests for m in matches} == {3: (2,), 6: (1,), 7: (1,)}


def test_one_interest_does_not_fill_the_list():
    engineers = [f"Software Engineer {number}" for number in range(60)]
    ranker = Ranker().fit(titled(*engineers, "Wedding Photographer"))
    assert 60 in positions(ranker.recommend(wanting("software engineer", "photography"), 20))


def test_a_saved_posting_brings_its_like_by_title_or_description(ranker):
    [nurse] = ranker.recommend(Profile(liked=[6]))
    assert (nurse.position, nurse.like, nurse.interests, nurse.words) == (7, 6, (), ("nurse",))
    assert ranker.recommend(Profile(liked=[5]))[0].position == 4


def test_a_dismissed_posting_goes_and_its_like_sinks():
    ranker = Ranker().fit(titled("Sales Agent", "Sales Agent", "Regional Sales Analyst", "Chef"))
    assert positions(ranker.recommend(wanting("sales"))) == [0, 1, 2]
    assert positions(ranker.recommend(wanting("sales", disliked=[0]))) == [2, 1]


def test_affinity_is_on_one_scale(ranker):
    texts = ["Tax Accountant", "accounting", "ledgers", "nursing", "", "Tax Accountant"]
    fits = ranker.affinity(texts, 3)
    assert 1 >= fits[0] == fits[5] > fits[1] > fits[2] > fits[3] == fits[4] == 0
    assert fits[0] > 0.9
    assert ranker.affinity(["accounting"], 3)[0] == pytest.approx(fits[1])
    assert len(ranker.affinity([], 3)) == 0


def test_missing_categories_are_predicted_and_clusters_have_no_name(ranker):
    assert ranker.categories_[:6] == ["Computing"] * 3 + ["Finance"] * 3
    assert ranker.recommend(wanting("payroll"))[0].category == "Finance"
    assert Ranker().fit(JOBS.drop(columns="category")).categories_ == [""] * 10
    lone = JOBS.assign(category=["Computing"] + [None] * 9)
    assert Ranker().fit(lone).categories_ == ["Computing"] + [""] * 9


def test_threads_share_a_ranker(ranker):
    profiles = [wanting(title, "python") for title in JOBS["title"]] * 3
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(ranker.recommend, profiles)) == list(map(ranker.recommend, profiles))


def test_what_this_release_did_not_store_is_refused(ranker):
    later = io.BytesIO()
    np.savez(later, header=np.frombuffer(json.dumps({"version": 99}).encode(), np.uint8))
    with pytest.raises(ValueError, match="format 99"):
        Ranker.load(later.getvalue())
    for data in (b"", b"nonsense", ranker.dump()[:-50]):
        with pytest.raises(ValueError, match="not a stored ranker"):
            Ranker.load(data)


def test_a_process_that_only_ranks_imports_little(ranker):
    script = """
import sys
import postings.ranking.profile
assert not {"numpy", "scipy"} & set(sys.modules)
from postings.ranking import Ranker
print(Ranker.load(sys.stdin.buffer.read()).rank("payroll", 1))
assert not {"sklearn", "pandas", "django", "rjieba", "torch"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], input=ranker.dump(), capture_output=True)
    assert (done.stdout.strip(), done.stderr) == (b"[5]", b"")


phrases = st.lists(st.sampled_from(["nurse", "data", "the", "数据", "师", "c++", "7"]), max_size=4)
texts = phrases.map(" ".join) | st.text(max_size=12)
cells = st.none() | texts
rows = st.tuples(cells, cells, st.sampled_from([None, "", "A", "B", "C"]))


@settings(max_examples=50)
@given(st.lists(rows, min_size=1, max_size=8), st.lists(texts, min_size=1, max_size=3))
@pytest.mark.filterwarnings("error")
def test_any_corpus_is_ranked_whole_and_alike_after_storing(held, asked):
    fitted = Ranker().fit(pd.DataFrame(held, columns=JOBS.columns))
    loaded = Ranker.load(memoryview(fitted.dump()))
    order = fitted.rank(asked[0], len(held))
    assert sorted(order) == list(range(len(held)))
    assert loaded.rank(asked[0], len(held)) == order
    matches = fitted.recommend(wanting(*asked, liked=[0]))
    assert loaded.recommend(wanting(*asked, liked=[0])) == matches
    scores = [match.score for match in matches]
    assert all(a >= b * (1 - 1e-6) > 0 for a, b in pairwise(scores))
    assert all(0 <= fit <= 1 for fit in loaded.affinity(asked, 0))
    assert all(
        row[2] in (None, "", name) for row, name in zip(held, loaded.categories_, strict=True)
    )
