import json
import random
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from mining.models import TrainedModel, UploadedTable
from tests.actions import command, finish_runs

HOSTILE = 'a"<b>\\&王'


def synthetic_rows(count=300):
    dice = random.Random(1)
    for number in range(count):
        level, hours = dice.choice(["Average", "Total", HOSTILE]), dice.randint(0, 80) / 2
        passed = dice.random() < 0.1 + 0.4 * (hours > 20) + 0.45 * (level == HOSTILE)
        yield level, hours, f"{number:04}", int(passed)


@pytest.fixture
def file(office, tmp_path):
    frame = pd.DataFrame(synthetic_rows(), columns=["Level", "Hours", "Ticket", "Passed"])
    frame.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def mine(file, *options):
    return json.loads(command("mine", file, "--target", "passed", "--json", *options))


def test_a_table_gives_its_tree_rules_and_evaluation(file):
    mined = mine(file)
    kinds = {each["key"]: each["kind"] for each in mined["attributes"]}
    assert kinds == {"Level": "category", "Hours": "number"}
    assert (mined["classes"], mined["rows"], mined["beats_base_rate"]) == (["0", "1"], 300, True)
    assert sum(rule["support"] for rule in mined["rules"]) == 300
    assert any(note.startswith("Ticket is left out") for note in mined["notes"])
    printed = command("mine", file, "--target", "Passed")
    assert all(part in printed for part in ("All rows", "IF ", "cross-validation", "recall"))


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_tree(file):
    clean = mine(file)["tree"]
    text = pd.read_csv(file, dtype={"Ticket": str}).to_csv(index=False, sep=";", decimal=",")
    file.write_text(f"Results of the year\n\n{text};;;\nSum;6000;;150\n", encoding="utf-16")
    assert mine(file)["tree"] == clean


@pytest.mark.parametrize(
    ("target", "message"),
    [("Nope", "The table has: Level, Hours"), ("Hours", "limit is 50 classes")],
)
def test_a_target_that_cannot_be_learnt_is_explained(file, target, message):
    with pytest.raises(CommandError, match=message):
        command("mine", file, "--target", target)
    assert not UploadedTable.objects.exists()


def test_the_page_mines_a_table_that_only_admins_see_and_nobody_publishes(cast, file):
    posted = {
        "file": SimpleUploadedFile("t.csv", file.read_bytes()),
        "algorithm": "c45",
        "target": "Passed",
    }
    following = cast.admin.browser.post("/models/mine/", posted).url
    finish_runs()
    page = cast.admin.browser.get(following).url
    text = cast.admin.browser.get(page).text
    assert "300 rows of t.csv" in text
    assert "<b>\\" not in text
    assert "count as placed" not in text
    assert cast.admin.browser.get(f"{page}card/").status_code == 200
    assert cast.owner.browser.get(page).status_code == 404
    assert cast.robot.api.get("/api/v1/models/").json()["results"] == []
    assert cast.admin.api.post(f"/api/v1{page}publish/").status_code == 409
    cast.admin.browser.post(
        f"/admin/mining/uploadedtable/{UploadedTable.objects.get().pk}/delete/", {"post": "yes"}
    )
    assert not TrainedModel.objects.exists()


def holds(test, value, listed):
    """Read one exported condition as a person would."""
    if pd.isna(value):
        return test.endswith("not known")
    test = test.removesuffix(", or not known")
    if isinstance(value, str):
        return value not in listed if test == "any other value" else value == test
    above, up_to = (
        re.search(r"above (\S+?)(,|$)", test),
        re.search(r"up to (\S+)|(\S+) or less", test),
    )
    is_above = not above or value > float(above[1])
    return test != "not known" and is_above and (not up_to or value <= float(up_to[1] or up_to[2]))


@pytest.mark.parametrize("algorithm", ["corr-id3", "id3"])
def test_exported_rules_agree_with_the_stored_tree_on_every_row(file, algorithm):
    mine(file, "--algorithm", algorithm)
    rows = [*synthetic_rows(), ("Unseen", 30.0), (None, 3.0), ("Total", None), (None, None)]
    frame = pd.DataFrame([row[:2] for row in rows], columns=["Level", "Hours"])
    tree = TrainedModel.objects.get().load_predictor()
    rules = re.findall(r"IF (.*) THEN (\d) \(", command("export_model"))
    for (_, row), chances in zip(frame.iterrows(), tree.predict_proba(frame), strict=True):
        holding = [
            label
            for tests, label in rules
            if all(
                holds(test, row[name], {"Average", "Total", HOSTILE})
                for name, test in (each.split(" is ", 1) for each in tests.split(" AND "))
            )
        ]
        assert holding == [tree.classes[chances.argmax()]]


def test_pictures_have_every_node_and_keep_text_as_text(file):
    nodes = len(mine(file)["tree"]["parent"])
    texts = [
        each.text for each in ElementTree.fromstring(command("export_model", "--format", "svg"))
    ]
    assert len([each for each in texts if each and "(n = " in each]) == nodes
    assert f"Level is {HOSTILE}" in texts
    dot = command("export_model", "--format", "dot")
    assert dot.count("->") == nodes - 1
    assert 'Level is a\\"<b>\\\\&amp;王\\n' in dot
    assert (
        json.loads(command("export_model", "--format", "json"))
        == TrainedModel.objects.get().predictor
    )


@pytest.mark.parametrize("name", ["campus", "kelulusan", "dropout"])
def test_real_tables_keep_their_attributes_and_beat_the_base_rate(office, reference_data, name):
    file = reference_data / "tables" / f"{name}.csv"
    mined = json.loads(
        command("mine", file, "--target", "outcome", "--leave-out", "fold", "--json")
    )
    table = pd.read_csv(file)
    assert (mined["rows"], len(mined["attributes"])) == (len(table), len(table.columns) - 2)
    assert mined["beats_base_rate"]


@pytest.mark.parametrize(
    ("cells", "labels", "kind"),
    [
        (["1", "2", "inf", "-Inf"], ["passed", "failed"], "number"),
        (["25,000", "31,000", "#DIV/0!", "-"], ["TRUE", "FALSE"], "number"),
        (["0.30000000000000004", "0.3", "1700000000000"], ["1", "2", "3"], "number"),
        (["+", "-", "unknown"], ["+", "-", "unknown"], "category"),
        (["AA", "Aa", "aa"], ["就业", "None"], "category"),
        (["Average", "Total", "Good"], ["1", "0"], "category"),
    ],
)
@pytest.mark.parametrize("algorithm", ["corr-id3", "c45"])
def test_awkward_cells_lose_no_row_class_or_value(office, tmp_path, cells, labels, kind, algorithm):
    rows = [(cells[n % len(cells)], None, labels[n // 5 % len(labels)]) for n in range(60)]
    pd.DataFrame(rows, columns=["x", "empty", "Passed"]).to_csv(tmp_path / "t.csv", index=False)
    mined = mine(tmp_path / "t.csv", "--algorithm", algorithm)
    (attribute,) = mined["attributes"]
    assert (mined["rows"], mined["classes"], attribute["kind"]) == (60, sorted(labels), kind)
    assert attribute["values"] == (sorted(cells) if kind == "category" else [])
