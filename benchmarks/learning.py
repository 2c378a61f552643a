"""What the learners' benchmarks share."""

import argparse
import io
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

TREE_LEARNERS = ("corr-id3", "id3", "priority-id3", "correction-id3", "c45")


def synthetic_table(
    rows: int, numbers: int, categories: int, seed: int = 0, decay: float = 0.7
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a table as `read_csv` gives it, and five classes that depend on it with noise.

    Each attribute matters `decay` times as much as the one before it, in a random order.
    """
    rng = np.random.default_rng(seed)
    columns: dict[str, np.ndarray] = {}
    effects = []
    for index in range(numbers):
        scores = rng.normal(size=rows)
        columns[f"score {index}"] = (70 + 10 * scores).round(2)
        effects.append(scores)
    for index in range(categories):
        n_values = 2 + index % 5
        values = rng.integers(n_values, size=rows)
        columns[f"group {index}"] = np.array([f"kind {value}" for value in range(n_values)])[values]
        effects.append(rng.normal(size=n_values)[values])
    strengths = 1.5 * rng.permutation(decay ** np.arange(len(effects)))
    logits = np.transpose(effects) @ (rng.normal(size=(len(effects), 5)) * strengths[:, None])
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return pd.read_csv(io.StringIO(pd.DataFrame(columns).to_csv(index=False))), labels


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    """Return the best of several timings."""
    timings = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        timings.append(time.perf_counter() - started)
    return min(timings)


def floored_log_loss(labels: Any, probabilities: np.ndarray) -> float:
    floored = np.maximum(probabilities, 0.001)
    return float(log_loss(labels, floored / floored.sum(axis=1, keepdims=True)))


def tuned_peer() -> Any:
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
        remainder="passthrough",
        sparse_threshold=0,
    )
    grid = {"min_samples_leaf": [5, 10, 20, 50, 100], "max_depth": [2, 3, 5, 8]}
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
    return make_pipeline(encoder, GridSearchCV(tree, grid, cv=3, scoring="neg_log_loss"))


def as_categories(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


def run_sections(description: str, *offered: Callable[[], list[dict[str, Any]]]) -> None:
    """Print the table of each section that the command line names."""
    sections = {section.__name__: section for section in offered}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; default all")
    for name in parser.parse_args().sections or sections:
        if name not in sections:
            parser.error(f"unknown section {name!r}")
        table = pd.DataFrame(sections[name]()).round(3)
        print(f"{sections[name].__doc__}\n{table.to_string(index=False)}\n", flush=True)
