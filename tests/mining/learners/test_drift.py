import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from mining.learners.drift import drift, profile

from .tables import QUICK, any_graduates, graduates

OLD, NEW = graduates(2000)[0], graduates(500, seed=1)[0]


def stored(frame):
    return json.loads(json.dumps(profile(frame), allow_nan=False, sort_keys=True))


def reasons(old, new):
    return {each["attribute"]: each["why"] for each in drift(stored(old), new)}


@QUICK
@given(any_graduates)
def test_a_table_has_not_drifted_from_itself(table):
    described = stored(table[0])
    assert drift(described, table[0]) == []
    assert [sum(each["shares"]) for each in described["attributes"]] == pytest.approx([1] * 4)


@pytest.mark.parametrize("rows", [1, 10, 60, 1000])
def test_chance_seldom_raises_an_alarm(rows):
    described = stored(graduates(200, gaps=0.1)[0])
    alarms = [drift(described, graduates(rows, seed, gaps=0.1)[0]) for seed in range(1, 41)]
    assert sum(map(bool, alarms)) <= 1


def test_a_sure_but_slight_change_is_not_reported():
    old = graduates(30_000)[0]
    assert reasons(old, old.assign(score=old.score + 1)) == {}


def test_changes_are_worded_and_listed_largest_first():
    new = NEW.assign(score=NEW.score - 8, major=NEW.major.replace("law", "laws")).drop(
        columns="height"
    )
    found = reasons(OLD, new)
    assert list(found) == ["height", "major", "score"]
    assert found["height"] == "is missing for 100%, against 0%"
    assert found["major"] == "is “law” for 0%, against 40%"
    old_median, new_median = (each.score.quantile(interpolation="lower") for each in (OLD, new))
    assert found["score"] == f"is lower: median {new_median:g}, against {old_median:g}"


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ([1] * 100, [1] * 60 + [0] * 40, "is below 1 for 40%, against 0%"),
        ([0] * 95 + [2] * 5, [0] * 55 + [3] * 45, "is at most 0 for 55%, against 95%"),
        (list("ab") * 50, list("abbbbbbbbb") * 10, "is “b” for 90%, against 50%"),
        (list("ab") * 50, list("abcd") * 25, "is a new or rare value for 50%, against 0%"),
        ([1.0] * 100, [np.inf] * 100, "is at most 1 for 0%, against 100%"),
        ([1.0] * 100, ["absent"] * 100, "is missing for 100%, against 0%"),
        ([np.nan] * 100, [4.0] * 100, "is missing for 0%, against 100%"),
    ],
)
def test_awkward_changes_are_worded_truly(old, new, why):
    assert reasons(pd.DataFrame({"x": old}), pd.DataFrame({"x": new})) == {"x": why}


def test_a_profile_keeps_no_rare_value():
    frame = pd.DataFrame({"origin": ["Hunan"] * 20 + ["Macao"] * 4})
    assert stored(frame)["attributes"][0]["categories"] == ["Hunan"]


def test_no_rows_give_no_drift():
    assert reasons(OLD, NEW[:0]) == reasons(OLD[:0], NEW) == {}
