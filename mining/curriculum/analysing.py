"""The job that analyses a major's curriculum."""

from contextlib import suppress
from datetime import MAXYEAR
from typing import Any

import pandas as pd

from courses.models import CourseGroup
from courses.plans import Plans
from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from mining.learners.recommending import meets, rank_groups, recommend
from mining.models import Advice, TrainedModel
from mining.options import TrainingOptions
from mining.studies.curriculum import CurriculumStudy, Graduates
from mining.studies.usable import usable_table
from mining.training import learn, store

_JOBS_LISTED = 5


def analyse(work: Work, major_id: int | None) -> None:
    work.report(0.05, Phrase("Gathering the records"))
    study = CurriculumStudy(TrainingOptions(major=major_id))
    table, graduates = usable_table(study), study.graduates
    on_means = learn(work, study, table, "c45", 0.2, 0.25)
    on_letters = None
    with suppress(RefusalError):  # Letters that are all alike leave nothing to learn from.
        lettered = study.on_letters()
        on_letters = learn(work, lettered, usable_table(lettered), "id3", 0.45, 0.15)

    work.report(0.6, Phrase("Testing recommendations on graduates whom they were not drawn from"))
    good = graduates.usable["good"].to_numpy()
    keys = dict(CourseGroup.objects.values_list("name", "pk"))
    recommendations = [
        each
        | {
            "jobs": _jobs(graduates.usable[meets(table.frame, each["thresholds"])]),
            "thresholds": [
                {"group": keys[name], "name": name, "score": score}
                for name, score in each["thresholds"].items()
            ],
        }
        for each in recommend(table.frame, good)
    ]
    work.report(0.7, Phrase("Ranking the groups on resamples"))
    basis, amounts = _teaching(graduates, major_id)
    groups = rank_groups(table.frame, good)
    for each in groups:
        each["name"] = each.pop("group")
        each["taught"] = float(amounts.get(keys[each["name"]], 0))
    findings = {
        "graduates": len(good),
        "good": int(good.sum()),
        "cleaning": graduates.cleaning,
        "taught_in": basis,
        "groups": groups,
        "recommendations": recommendations,
        "evaluation": [_figures(each) for each in (on_letters, on_means) if each],
    }
    with work.committing():
        for model in filter(None, (on_letters, on_means)):
            store(work, model)
        advice = Advice.objects.create(
            major_id=major_id,
            on_means=on_means,
            on_letters=on_letters,
            findings=findings,
            owner=work.run.owner,
        )
        work.result = {"advice": advice.pk}


def _jobs(graduates: pd.DataFrame) -> list[dict[str, Any]]:
    titles = graduates["job_title"][graduates["job_title"].fillna("") != ""]
    counts = titles.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return [{"title": title, "graduates": n} for title, n in counts.head(_JOBS_LISTED).items()]


def _teaching(graduates: Graduates, major: int | None) -> tuple[str, dict[int, float]]:
    """How much of each group the latest of these cohorts was taught: in hours, if all have some."""
    courses = graduates.scores.courses
    latest = courses[courses["cohort"] == courses["cohort"].max()]
    plans = Plans([major])
    # Hours that were only ever entered for later cohorts are still the best that is known.
    hours = plans.of(major, int(courses["cohort"].max())).hours or plans.of(major, MAXYEAR).hours
    in_use = latest["group"].astype(int).unique().tolist()
    if all(hours.get(group) is not None for group in in_use):
        return "hours", {group: hours[group] or 0 for group in in_use}
    basis = "credits" if latest["credits"].notna().all() and latest["credits"].any() else "courses"
    # An elective counts by how many took it.
    taken = (
        latest["students"]
        / latest["students"].max()
        * (latest["credits"] if basis == "credits" else 1)
    )
    return basis, taken.groupby(latest["group"].astype(int)).sum().round(1).to_dict()


def _figures(model: TrainedModel) -> dict[str, Any]:
    figures = model.evaluation
    kept = ("folds", "accuracy", "accuracy_interval", "log_loss", "beats_base_rate")
    return {"algorithm": model.algorithm, "base_accuracy": figures["base_rate"]["accuracy"]} | {
        name: figures[name] for name in kept
    }
