import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn import datasets

from mining.learners.guards import suspect_attributes

from .tables import QUICK, any_graduates, graduates

ROWS = 400
FRAME, LABELS = graduates(ROWS)
RNG = np.random.default_rng(0)
WORKING = LABELS == "employed"
PAY = RNG.integers(30, 120, ROWS) * 100.0
FIRMS = np.array([f"firm {number}" for number in RNG.integers(60, size=ROWS)], object)
SOMETIMES = RNG.random(ROWS) < 0.4


def kinds(frame, labels):
    return {each["attribute"]: each["kind"] for each in suspect_attributes(frame, labels)}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", np.where(WORKING, PAY, np.nan)),
        ("x", np.where(WORKING, PAY, 0)),
        ("x", np.where(WORKING & ~SOMETIMES, PAY, np.nan)),
        ("x", np.where(WORKING, FIRMS, None)),
        ("x", np.where(WORKING, FIRMS, "无")),
        ("x", np.char.upper(LABELS)),
        ("x", np.unique(LABELS, return_inverse=True)[1] + RNG.random(ROWS)),
        ("月薪", np.where(WORKING & SOMETIMES, PAY, 0)),
        ("EmployerName", np.where(WORKING, np.arange(ROWS).astype(str), None)),
        ("employer_type", np.where(WORKING | (RNG.random(ROWS) < 0.05), "private", None)),
    ],
)
def test_leaks_are_found(name, cells):
    assert kinds(FRAME.assign(**{name: cells}), LABELS) == {name: "leak"}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", [f"s{row}@example.edu" for row in range(ROWS)]),
        ("x", np.arange(ROWS) + 1.0),
        ("x", RNG.permutation(ROWS)),
        ("x", 2021_000_000 + RNG.choice(900_000, ROWS, replace=False)),
        ("student_id", RNG.choice(9_000, ROWS, replace=False)),
        ("姓名", [f"王{number}" for number in RNG.integers(ROWS, size=ROWS)]),
    ],
)
def test_identifiers_are_found(name, cells):
    assert kinds(FRAME.assign(**{name: cells}), LABELS) == {name: "identifier"}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("salary", PAY),
        ("family income", RNG.choice(200_000, ROWS, replace=False)),
        ("place", FRAME.score.rank(method="first")),
        ("class rank", RNG.permutation(ROWS)),
        ("major name", FRAME.major),
        ("school", FIRMS),
        ("toefl", np.where(RNG.random(ROWS) < np.where(LABELS == "study", 0.8, 0.1), PAY, np.nan)),
        ("blank", np.nan),
        ("infinite", np.inf),
    ],
)
def test_honest_attributes_pass(name, cells):
    assert kinds(FRAME.assign(**{name: cells}), LABELS) == {}


@QUICK
@given(any_graduates)
def test_ordinary_tables_pass(table):
    assert suspect_attributes(*table) == []


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_strong_predictors_pass(name):
    assert kinds(*getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)) == {}


def test_a_zero_salary_is_found_though_few_are_out_of_work():
    labels = np.where(np.arange(ROWS) < 30, "seeking", np.where(SOMETIMES, "state", "private"))
    pay = np.where(labels == "seeking", 0, PAY.clip(min=5000))
    assert kinds(pd.DataFrame({"x": pay}), labels) == {"x": "leak"}


def test_the_reason_names_the_blank_classes():
    (found,) = suspect_attributes(pd.DataFrame({"x": np.where(WORKING, PAY, np.nan)}), LABELS)
    assert "blank for nearly every row whose outcome is “seeking” or “study”" in found["why"]


@pytest.mark.parametrize("name", ["campus", "trento", "dropout", "kelulusan"])
def test_real_student_tables_pass(reference_data, name):
    frame = pd.read_csv(reference_data / "tables" / f"{name}.csv")
    assert kinds(frame.drop(columns="outcome"), frame.outcome) == {}


@pytest.mark.parametrize("name", ["salary", "x"])
@pytest.mark.parametrize("unplaced", [np.nan, 0])
def test_a_salary_in_a_real_table_is_found(reference_data, name, unplaced):
    frame = pd.read_csv(reference_data / "tables" / "campus.csv")
    labels = frame.pop("outcome")
    frame[name] = np.where(labels == "Placed", PAY[: len(frame)], unplaced)
    assert kinds(frame, labels) == {name: "leak"}
