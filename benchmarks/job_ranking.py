"""Measure the job ranker beside its peers: `python -m benchmarks.job_ranking [SECTION ...]`.

Reads `jobs/` in the folder that GRADCAST_REFERENCE_DATA names. The ranker's settings were chosen
on the queries at even positions, so those at odd positions are reported apart, as "untouched".
"""

import argparse
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from benchmarks import job_peers
from postings.ranking import Ranker, queries, scoring
from postings.ranking.profile import Interest, Profile

LANGUAGES = ("en", "zh")
PHASES = {
    "categories or clusters": (scoring, "CATEGORY"),
    "PMI and ANOVA expansion": (queries, "EXPANSION"),
    "KL divergence": (scoring, "DIVERGENCE"),
    "spreading": (scoring, "SPREAD"),
}


def jobs_folder() -> Path:
    return Path(os.environ["GRADCAST_REFERENCE_DATA"]) / "jobs"


@dataclass
class Task:
    frame: pd.DataFrame
    texts: list[str]
    relevant: list[list[int]]

    def hits(self, orders: np.ndarray) -> np.ndarray:
        """Queries × places: whether the posting at each place is relevant."""
        return np.array([np.isin(*pair) for pair in zip(orders, self.relevant, strict=True)])

    def ranked_by(self, ranker: Ranker) -> np.ndarray:
        return self.hits(np.array([ranker.rank(text, len(self.frame)) for text in self.texts]))

    def scored_by(self, scores: np.ndarray) -> np.ndarray:
        return self.hits(np.argsort(-scores, kind="stable"))


def title_task(language: str) -> Task:
    data = json.loads((jobs_folder() / f"titles-{language}.json").read_text("utf-8"))
    texts, relevant = ([query[key] for query in data["queries"]] for key in ("text", "relevant"))
    return Task(pd.DataFrame({"title": data["titles"]}), texts, relevant)


def english_postings() -> pd.DataFrame:
    table = pd.read_csv(jobs_folder() / "postings-en.csv").dropna(subset="Title").fillna("")
    parts = table[["Responsibilities", "Minimum Qualifications", "Preferred Qualifications"]]
    columns = {"title": table["Title"], "description": parts.agg("\n".join, axis=1)}
    return pd.DataFrame(columns | {"category": table["Category"]}).reset_index(drop=True)


def description_task() -> Task:
    """Each category's name is a query for its postings, whose categories are hidden."""
    frame = english_postings()
    members = frame.groupby("category").indices
    return Task(frame.drop(columns="category"), list(members), list(members.values()))


def average_precisions(hits: np.ndarray) -> np.ndarray:
    precision = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return (precision * hits).sum(axis=1) / hits.sum(axis=1)


def at_cutoffs(hits: np.ndarray) -> Iterator[dict[str, float]]:
    for cutoff in range(10, 60, 10):
        found = hits[:, :cutoff].sum(axis=1)
        precision, recall = found.mean() / cutoff, (found / hits.sum(axis=1)).mean()
        f = 2 * precision * recall / (precision + recall)
        yield {"at": cutoff, "precision": precision, "recall": recall, "F": f, "FDR": 1 - precision}


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def compare(language: str, methods: dict[str, np.ndarray], peer: str) -> None:
    """The last method is ours. Its lead over the peer gets a standard error, across queries."""
    each = pd.DataFrame({name: average_precisions(hits) for name, hits in methods.items()})
    each[f"lead over {peer}"] = each.iloc[:, -1] - each[peer]
    halves = {"all": each.mean(), "untouched": each[1::2].mean(), "standard error": each.sem()}
    show(f"Mean average precision, {language}", pd.DataFrame(halves))
    cutoffs = {
        name: pd.DataFrame(at_cutoffs(hits)).set_index("at") for name, hits in methods.items()
    }
    show(f"At 10 to 50 results, {language}", pd.concat(cutoffs))


def titles() -> None:
    peers = {
        "BM25": job_peers.bm25,
        "clusters and network": job_peers.clusters_and_network,
        "character TF-IDF": job_peers.character_tf_idf,
    }
    for language in LANGUAGES:
        task = title_task(language)
        methods = {
            name: task.scored_by(peer(task.frame["title"].tolist(), task.texts, language))
            for name, peer in peers.items()
        }
        methods["Ranker"] = task.ranked_by(Ranker().fit(task.frame))
        compare(language, methods, "character TF-IDF")


def semantic() -> None:
    for language in LANGUAGES:
        task = title_task(language)
        held = task.frame["title"].tolist()
        meaning = job_peers.minilm(held, task.texts)
        spelling = job_peers.character_tf_idf(held, task.texts, language)
        methods = {
            "MiniLM": task.scored_by(meaning),
            "MiniLM + characters": task.scored_by(meaning + spelling),
            "Ranker, semantic": task.ranked_by(Ranker(semantic=True).fit(task.frame)),
        }
        compare(language, methods, "MiniLM + characters")


def phases() -> None:
    tasks = {f"titles, {language}": title_task(language) for language in LANGUAGES}
    table = {}
    for name, task in (tasks | {"descriptions, en": description_task()}).items():
        ranker = Ranker().fit(task.frame)
        whole = average_precisions(task.ranked_by(ranker)).mean()
        column = {"everything": whole}
        for phase, (module, weight) in PHASES.items():
            with patch.object(module, weight, 0):
                column[f"{phase} adds"] = whole - average_precisions(task.ranked_by(ranker)).mean()
        table[name] = column | feedback(task, ranker)
    show("Mean average precision, and what each phase adds", pd.DataFrame(table))


def feedback(task: Task, ranker: Ranker) -> dict[str, float]:
    """A simulated student sees ten jobs, saves the relevant and dismisses the rest."""
    gains: dict[str, list[float]] = {"next ten: precision": [], "saves add": [], "both add": []}
    for text, relevant in zip(task.texts, task.relevant, strict=True):
        seen, interests = ranker.rank(text, 10), [Interest(text)]
        liked = [position for position in seen if position in relevant]
        disliked = [position for position in seen if position not in relevant]
        unseen = ~np.isin(np.arange(len(task.frame)), seen)
        profiles = (
            Profile(interests),
            Profile(interests, liked),
            Profile(interests, liked, disliked),
        )
        plain, *informed = (
            sum(match.position in relevant for match in ranker.recommend(each, 10, unseen)) / 10
            for each in profiles
        )
        for values, value in zip(
            gains.values(), [plain, *np.subtract(informed, plain)], strict=True
        ):
            values.append(value)
    return {name: float(np.mean(values)) for name, values in gains.items()}


def category_accuracies(frame: pd.DataFrame) -> dict[str, float]:
    """Five folds. Postings that share a title or a description stay in one."""
    twins = np.arange(len(frame))
    while True:
        joined = pd.Series(twins).groupby(frame["title"]).transform("min")
        joined = joined.groupby(frame["description"]).transform("min").to_numpy()
        if (joined == twins).all():
            break
        twins = joined
    texts, truth = frame["title"] + "\n" + frame["description"], frame["category"].to_numpy()
    right: dict[str, int] = {}
    for taught, held in GroupKFold(5).split(frame, groups=twins):
        hidden = frame.assign(category=frame["category"].where(frame.index.isin(taught)))
        guesses = {"RBF network": np.array(Ranker().fit(hidden).categories_)[held]}
        vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts)
        for c in (1, 10, 100, 1000):
            model = LogisticRegression(C=c, max_iter=1000).fit(vectors[taught], truth[taught])
            guesses[f"logistic regression, C={c}"] = model.predict(vectors[held])
        for name, guess in guesses.items():
            right[name] = right.get(name, 0) + (guess == truth[held]).sum()
    return {name: count / len(frame) for name, count in right.items()}


def categories() -> None:
    show(
        "Categories, held out", pd.DataFrame({"accuracy": category_accuracies(english_postings())})
    )


def main() -> None:
    sections = {each.__name__: each for each in (titles, phases, categories, semantic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", help=f"of {', '.join(sections)}; default: the first 3"
    )
    for name in parser.parse_args().sections or list(sections)[:3]:
        sections[name]()


if __name__ == "__main__":
    main()
