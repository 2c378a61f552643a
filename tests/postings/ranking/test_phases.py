import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from scipy.stats import entropy, f_oneway

from benchmarks import job_peers, job_ranking
from postings.ranking import Ranker, categories, divergence, expansion, neighbours, queries
from postings.ranking.matrices import dense_product, keep_largest, largest, unit_rows
from postings.ranking.network import RadialBasisNetwork
from tests.postings.ranking.jobs import titled

small = st.integers(0, 4).map(float)


@settings(max_examples=30)
@given(arrays("f4", (3, 5), elements=small), arrays("f4", (5, 4), elements=small))
def test_matrix_shortcuts_agree_with_numpy(left, right):
    assert (dense_product(csr_array(left), csr_array(right)) == left @ right).all()
    kept = keep_largest(csr_array(left), 2).toarray()
    assert (kept.sum(axis=1) == np.sort(left)[:, -2:].sum(axis=1)).all()


@settings(max_examples=50)
@given(arrays("f4", st.integers(0, 200), elements=small), st.integers(1, 8))
def test_largest_agrees_with_a_stable_sort(values, count):
    best = np.argsort(-values, kind="stable")[:count]
    assert largest(values, count).tolist() == sorted(best[values[best] > 0])


def test_gains_differ_from_kl_divergence_by_a_constant():
    random = np.random.default_rng(0)
    query, background, *models = random.dirichlet(np.ones(6), 7)
    share = divergence.SMOOTHING
    divergences = [entropy(query, (1 - share) * own + share * background) for own in models]
    gained = divergence.gains(csr_array(models), background) @ query
    assert np.ptp(divergences + gained) < 1e-5 < np.ptp(divergences)


def test_anova_agrees_with_scipy():
    values, labels = np.random.default_rng(0).random((20, 4)), np.arange(20) % 3 * 5
    expected = f_oneway(*(values[labels == label] for label in (0, 5, 10))).statistic
    assert expansion.anova_f(csr_array(values), labels) == pytest.approx(expected)


def test_pmi_proposes_terms_and_anova_filters_them():
    # Terms 0, 1 and 2 go together, and term 3 is everywhere.
    mentions = csr_array(np.array([[1, 1, 1, 1]] * 5 + [[0, 0, 0, 1]] * 15, np.float32))
    related = expansion.related_terms(mentions, mentions, np.array([True, True, False, True]))
    assert np.flatnonzero(related.toarray()[0]).tolist() == [1]


def test_expansion_finds_a_posting_by_a_related_term(monkeypatch):
    rows = [(f"Cook {n}", f"kitchen menu dish{n}", "Food") for n in range(30)]
    rows += [(f"Counsel {n}", f"litigation lawyer case{n}", "Law") for n in range(30)]
    rows += [("Runner", "parcels", "Law"), ("Helper", "litigation", "Law")]
    ranker = Ranker().fit(pd.DataFrame(rows, columns=["title", "description", "category"]))
    assert ranker.rank("lawyer", 32)[30:] == [61, 60]
    monkeypatch.setattr(queries, "EXPANSION", 0)
    assert ranker.rank("lawyer", 32)[30:] == [60, 61]


def test_the_network_learns_what_no_line_can_part():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 400)
    points = csr_array(np.c_[np.cos(angles), np.sin(angles)])
    labels = (np.sin(2 * angles) > 0).astype(int)
    predicted, _ = RadialBasisNetwork().fit(points[:200], labels[:200]).classify(points[200:])
    assert (predicted == labels[200:]).mean() > 0.95


def test_the_surest_fifth_represents_a_category():
    rows = [[1, 1]] * 2 + [[1, 0]] * 8 + [[1, 1]] * 2 + [[0, 1]] * 8
    vectors = unit_rows(csr_array(np.array(rows, np.float32)))
    chosen = categories.group(vectors, ["A"] * 10 + ["B"] * 10).representatives
    assert sorted(rows[row] for row in chosen) == [[0, 1], [0, 1], [1, 0], [1, 0]]


def test_a_large_corpus_links_titles_within_blocks(monkeypatch):
    monkeypatch.setattr(neighbours, "ALL_PAIRS_UP_TO", 2)
    monkeypatch.setattr(neighbours, "BLOCK", 3)
    ranker = Ranker().fit(titled("Welder", "Pilot", "Litigation Counsel", "Litigation Attorney"))
    assert ranker.rank("attorney", 2) == [3, 2]


@pytest.mark.parametrize("language", job_ranking.LANGUAGES)
def test_reference_titles_rank_better_than_by_the_peers(reference_data, language):
    task = job_ranking.title_task(language)
    ours = job_ranking.average_precisions(task.ranked_by(Ranker().fit(task.frame))).mean()
    for peer, lead in ((job_peers.bm25, 1.25), (job_peers.character_tf_idf, 1)):
        scores = peer(task.frame["title"].tolist(), task.texts, language)
        assert ours > lead * job_ranking.average_precisions(task.scored_by(scores)).mean()
