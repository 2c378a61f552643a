import json

import numpy as np
import pytest

from gradcast.errors import RefusalError
from mining.jobs import comparison_job
from mining.learners.evaluation import Examination
from mining.options import TrainingOptions
from partnerships.demo import synthetic_appraisals
from partnerships.study import PartnershipStudy
from tests.actions import bring, command, finish_runs, train
from tests.partnerships.conftest import YEAR, appraised, save_scheme_as_shown

pytestmark = pytest.mark.usefixtures("office")


def learn(rows):
    bring("partnerships", rows.to_csv(index=False), accept_new=True)
    return train(study="partnerships", publish=False)


def test_it_finds_what_the_panel_goes_by_and_the_grade_that_does_not_fit(cast):
    rows = synthetic_appraisals(40, YEAR, seed=1)
    rows["Trainees"] = rows["internship_places"] * 2
    best = (rows["satisfaction"] + np.log1p(rows["internship_places"])).idxmax()
    rows.loc[best, "grade"] = "C"
    assert learn(rows).beats_base_rate
    found = cast.viewer.api.get("/api/v1/partnership-study/").json()
    kept = [each for each in found["proposal"] if each["proposed"]]
    assert {each["indicator"] for each in kept[:2]} == {"internship_places", "satisfaction"}
    assert len(kept) <= 4
    assert sum(each["proposed"] for each in kept) == pytest.approx(1)
    assert "Trainees is left out: it repeats Internship places." in found["model"]["notes"]
    odd = appraised(cast.admin, rows["year"][best])[rows["employer"][best]]["id"]
    assert {"appraisal": odd, "panel_grade": "C", "model_grade": "A"}.items() <= next(
        each for each in found["disagreements"] if each["appraisal"] == odd
    ).items()
    assert any("Student satisfaction" in each["text"] for each in found["rules"])

    save_scheme_as_shown(cast.admin, "/partnerships/scheme/edit/?proposal")
    assert len(cast.admin.api.get("/api/v1/schemes/").json()["results"][0]["criteria"]) == len(kept)


def test_random_grades_give_no_proposal_and_no_disagreements(cast):
    rows = synthetic_appraisals(20, YEAR, seed=2)
    rows["grade"] = np.random.default_rng(0).permutation(rows["grade"])
    learn(rows)
    found = cast.admin.api.get("/api/v1/partnership-study/").json()
    assert found["proposal"] == found["disagreements"] == []
    assert "no better than the base rate" in cast.admin.browser.get("/partnerships/study/").text


@pytest.mark.parametrize("copied_in", [False, True])
def test_grades_from_the_score_alone_get_no_accuracy(cast, copied_in):
    rows = synthetic_appraisals(20, YEAR, seed=3).drop(columns="grade")
    bring("partnerships", rows.to_csv(index=False))
    if copied_in:
        listed = cast.admin.api.get("/api/v1/appraisals/").json()["results"]
        lines = "".join(f"{each['employer']},{each['year']},{each['grade']}\n" for each in listed)
        bring("partnerships", f"employer,year,grade\n{lines}")
    cast.admin.browser.post("/partnerships/study/learn/")
    [run] = finish_runs()
    assert run.result_url == "/partnerships/study/"
    for address in (run.result_url, f"/models/{run.result['model']}/"):
        page = cast.admin.browser.get(address).text
        assert "only restates the formula" in page
        assert "best supported first" in page
        assert not any(each in page for each in ("right outcome", "base rate", "Precision"))
    assert "No better" not in cast.admin.browser.get("/models/").text
    assert json.loads(command("train", "--study", "partnerships", "--json"))["evaluation"] == {}
    with pytest.raises(RefusalError, match="restates the formula"):
        comparison_job(study="partnerships").run_here()


def test_too_few_graded_cases():
    rows = synthetic_appraisals(10, YEAR, seed=4)
    rows.loc[7:, "grade"] = ""
    with pytest.raises(
        RefusalError, match="7 appraisals have a grade from the panel, and at least 20"
    ):
        learn(rows)


def test_an_employer_is_never_on_both_sides_of_a_fold():
    bring("partnerships", synthetic_appraisals(12, YEAR, seed=5).to_csv(index=False))
    study = PartnershipStudy(TrainingOptions())
    table = study.training_table(study.attributes())
    exam = Examination(table.frame, table.labels, None, 0, together=table.together)
    assert sorted(exam.tested) == list(range(48))
    for split in exam.splits:
        assert not {*table.together.iloc[split.train]} & {*table.together.iloc[split.test]}
