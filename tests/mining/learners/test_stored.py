import json

import numpy as np
import pandas as pd
import pytest

from mining.learners import make_learner
from mining.learners.stored import load_predictor, predictor_of


def stored(name):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 2)), columns=["a", "b"])
    labels = (frame["a"] > 0.5) ^ (frame["b"] > 0)
    return json.loads(json.dumps(predictor_of(make_learner(name).fit(frame, labels)).to_json()))


def refuses(whole, numbers, place, value):
    was, numbers[place] = numbers[place], value
    with pytest.raises(ValueError, match="damaged"):
        load_predictor(whole)
    numbers[place] = was
    return bool(load_predictor(whole))


def test_a_tree_that_would_lead_nowhere_is_refused():
    tree = stored("id3")
    for place, value in (0, 0), (1, 1), (1, -1), (2, 99), (-1, 0):
        assert refuses(tree, tree["parent"], place, value)


def test_a_grove_that_would_lead_nowhere_is_refused():
    blend = stored("ensemble")
    grove = blend["groves"][0]
    for name in "roots", "first_class", "attribute", "skip":
        for value in -2, 10**6:
            assert refuses(blend, grove[name], 0, value)
    assert refuses(blend, grove["skip"], 0, 0)
