"""Training a study's model with its held-out evaluation, and comparing algorithms on it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import pandas as pd
from django.utils.translation import gettext_noop

from gradcast.audit import audit
from gradcast.installation import is_synthetic
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from mining.forecasting import make_published
from mining.learners import make_learner
from mining.learners.comparison import compare
from mining.learners.drift import drift, profile
from mining.learners.evaluation import evaluate
from mining.learners.stored import predictor_of
from mining.learners.tree import Tree
from mining.models import Comparison, TrainedModel
from mining.options import TrainingOptions
from mining.studies import study_named
from mining.studies.base import Study, StudyTable
from mining.studies.usable import usable_table

# What the learners say of an attribute that they drop.
_REASONS_TO_DROP = (
    gettext_noop("empty"),
    gettext_noop("too many values"),
    gettext_noop("constant"),
)


def train(
    work: Work, study_name: str, options: dict[str, Any], algorithm: str, publish: bool
) -> None:
    study, table = _gather(work, study_name, options)

    work.report(0.15, Phrase("Learning"))
    learner = _learner(algorithm, study)
    predictor = predictor_of(learner.fit(table.frame, table.labels))
    held_out: list[pd.DataFrame] = []
    evaluation = evaluate(
        learner,
        table.frame,
        table.labels,
        cohorts=table.cohorts,
        groups=table.groups,
        on_progress=_progress(
            work, 0.3, 0.8, Phrase("Testing on rows that the model has not seen")
        ),
        on_backtest=held_out.append,
    )
    rate_backtest = study.backtest_rates(table, held_out[0]) if held_out else None
    shape = profile(table.frame)

    work.report(
        0.85,
        Phrase("Storing the model and its forecasts") if publish else Phrase("Storing the model"),
    )
    with work.committing():
        model = TrainedModel.objects.create(
            **_facts(work, study, table, _missing_notes(table, predictor.missing_report())),
            algorithm=algorithm,
            classes=predictor.classes,
            class_counts=table.labels.value_counts()[predictor.classes].tolist(),
            predictor=predictor.to_json(),
            make_up="" if isinstance(predictor, Tree) else predictor.describe(),
            leaves=learner.get_n_leaves(),
            importances=list(predictor.importances().items()),
            evaluation=evaluation,
            sweep=getattr(learner, "sweep_", None),
            rate_backtest=rate_backtest,
            profile=shape,
            # Publishing measures it.
            drift=[] if publish else drift(shape, study.waiting_values(table.attributes)),
            caveat=table.caveat,
        )
        if protected := [each.label for each in table.attributes if each.protected]:
            audit(
                work.run.owner,
                gettext_noop("Trained on protected attributes"),
                Phrase("%(model)s: %(labels)s", model=model.title, labels=protected),
            )
        if publish:
            make_published(model, work.run.owner)
        work.result = {"model": model.pk}


def compare_algorithms(
    work: Work, study_name: str, options: dict[str, Any], algorithms: list[str]
) -> None:
    study, table = _gather(work, study_name, options)
    compared = compare(
        {name: _learner(name, study) for name in algorithms},
        table.frame,
        table.labels,
        cohorts=table.cohorts,
        on_progress=_progress(work, 0.1, 0.95, Phrase("Testing each algorithm on the same folds")),
    )
    with work.committing():
        comparison = Comparison.objects.create(
            **_facts(work, study, table, [table.caveat] * bool(table.caveat)),
            rows=len(table.labels),
            results=compared["results"],
        )
        work.result = {"comparison": comparison.pk}


def _gather(work: Work, study_name: str, options: dict[str, Any]) -> tuple[Study, StudyTable]:
    work.report(0.05, Phrase("Gathering the records"))
    study = study_named(study_name, TrainingOptions(**options))
    return study, usable_table(study)


def _learner(algorithm: str, study: Study) -> Any:
    return make_learner(algorithm, **study.options.learner_parameters(algorithm))


def _progress(work: Work, start: float, end: float, step: str) -> Callable[[int, int], None]:
    return lambda done, total: work.report(start + (end - start) * done / total, step)


def _facts(work: Work, study: Study, table: StudyTable, more_notes: list[str]) -> dict[str, Any]:
    synthetic = study.forecasts_students and is_synthetic()
    notes: list[str] = [
        Phrase("It learnt from synthetic records, and says nothing of real students.")
    ] * synthetic
    return {
        "study": study.name,
        "options": asdict(study.options),
        "table_id": study.options.table,
        "attributes": [asdict(attribute) for attribute in table.attributes],
        "notes": [*notes, *table.notes, *more_notes],
        "owner": work.run.owner,
    }


def _missing_notes(table: StudyTable, report: list[dict[str, Any]]) -> list[str]:
    labels = {attribute.key: attribute.label for attribute in table.attributes}
    return [
        Phrase(
            "%(label)s is left out: %(why)s.",
            label=labels[entry["attribute"]],
            why=Phrase(entry["dropped"]),
        )
        if entry["dropped"]
        else Phrase(
            "%(label)s is missing for %(missing)s of %(count)s.",
            label=labels[entry["attribute"]],
            missing=f"{entry['missing']:,}",
            count=f"{len(table.labels):,}",
        )
        for entry in report
    ]
