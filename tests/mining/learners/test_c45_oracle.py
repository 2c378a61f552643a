"""C4.5 against Weka's J48: its recorded trees, and its predictions where Weka is installed."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks import weka
from mining.learners import make_learner

from .tables import graduates

CLASSICS = [
    *("breast.cancer", "car", "diabetes", "iris", "soybean", "vote"),
    *("weather.nominal", "weather.numeric"),
]
needs_weka = pytest.mark.skipif(not weka.is_installed(), reason="Weka is not installed")


def read_classic(folder, name):
    frame = weka.read_arff(folder / "classics" / f"{name}.arff")
    return frame, frame.pop(frame.columns[-1])


def number(value, decimals):
    return f"{value + 1e-9:.{decimals}f}".rstrip("0").rstrip(".")


def as_j48_prints(tree, node=0, depth=0):
    for child in tree.children(node):
        test, counts = tree.condition(child), tree.counts[child]
        if test.values:
            text = f"= {test.values[0]}"
        else:
            text = (
                f"<= {number(test.up_to, 6)}"
                if test.above is None
                else f"> {number(test.above, 6)}"
            )
        if not tree.children(child):
            errors = counts.sum() - counts.max()
            figures = number(counts.sum(), 2) + (f"/{number(errors, 2)}" if errors > 1e-6 else "")
            text += f": {tree.classes[tree.probabilities[child].argmax()]} ({figures})"
        yield f"{'|   ' * depth}{test.attribute} {text}"
        yield from as_j48_prints(tree, child, depth + 1)


@pytest.mark.parametrize("name", CLASSICS)
def test_the_tree_is_j48s(reference_data, name):
    model = make_learner("c45").fit(*read_classic(reference_data, name))
    printed = (reference_data / "classics" / f"{name}.j48.txt").read_text()
    expected = re.sub(r"\.0(?=[/)])", "", printed.split("\n\n")[1])
    assert list(as_j48_prints(model.tree_)) == expected.splitlines()
    assert model.get_n_leaves() == int(re.search(r"Leaves\s*:\s*(\d+)", printed)[1])


@needs_weka
@pytest.mark.parametrize("name", CLASSICS)
def test_the_classes_are_j48s_with_and_without_missing_cells(reference_data, name):
    frame, labels = read_classic(reference_data, name)
    rows = pd.concat([frame, frame.mask(np.random.default_rng(0).random(frame.shape) < 0.3)])
    expected, _ = weka.j48(frame, labels, rows)
    assert make_learner("c45").fit(frame, labels).predict(rows).tolist() == expected


@needs_weka
@pytest.mark.parametrize("gaps", [0, 0.1, 0.4])
def test_the_classes_are_j48s_on_new_rows_of_a_noisy_table(gaps):
    frame, labels = graduates(3000, gaps=gaps)
    frame = frame.round(3).astype({"major": "category", "cadre": "category"})
    labels = pd.Series(pd.Categorical(labels, ["study", "abroad", "seeking", "employed"]))
    expected, _ = weka.j48(frame[:2000], labels[:2000], frame[2000:])
    model = make_learner("c45").fit(frame[:2000], labels[:2000])
    assert model.predict(frame[2000:]).tolist() == expected
