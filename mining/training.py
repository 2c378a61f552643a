"""Training a study's model with its held-out evaluation, and comparing algorithms on it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pandas as pd
from django.utils.translation import gettext_noop

from gradcast.audit import audit
from gradcast.errors import RefusalError
from gradcast.installation import is_synthetic
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.sharing import share_out
from mining.forecasting import make_published
from mining.learners import make_learner
from mining.learners.comparison import compare
from mining.learners.drift import drift, profile
from mining.learners.evaluation import evaluate
from mining.learners.stored import predictor_of
from mining.learners.tree import Tree
from mining.models import Comparison, TrainedModel
from mining.models.results import headline_of
from mining.options import TrainingOptions
from mining.studies import study_named
from mining.studies.base import Study, StudyTable
from mining.studies.usable import usable_table

# Is given the chances of the rows that were tested, a column for each class.
HeldOutListener = Callable[[Study, StudyTable, pd.DataFrame], None]
# What the learners say of an attribute that they drop.
_REASONS_TO_DROP = (
    gettext_noop("empty"),
    gettext_noop("too many values"),
    gettext_noop("constant"),
)


def train(
    work: Work, study_name: str, options: dict[str, Any], algorithm: str, publish: bool
) -> None:
    work.report(0.05, Phrase("Gathering the records"))
    stages = study_named(study_name, TrainingOptions(**options)).stages()
    *earlier, lead = learn_stages(work, stages, algorithm, publish=publish)
    work.report(
        0.85,
        Phrase("Storing the model and its forecasts") if publish else Phrase("Storing the model"),
    )
    with work.committing():
        store(work, lead, earlier)
        if publish:
            make_published(lead, work.run.owner)
        work.result = dict.fromkeys(filter(None, [stages[-1].page]), 0) | {"model": lead.pk}


def learn_stages(
    work: Work,
    stages: list[Study],
    algorithm: str,
    *,
    publish: bool = False,
    on_held_out: HeldOutListener | None = None,
) -> list[TrainedModel]:
    share = 0.75 / len(stages)
    learnt = []
    for done, study in enumerate(stages):
        try:
            table = usable_table(study)
        except RefusalError:
            if study is stages[-1]:
                raise
            continue  # An early stage may have nothing to go by, and a later one plenty.
        progress = 0.1 + done * share
        learnt.append(
            learn(
                work,
                study,
                table,
                algorithm,
                progress,
                share,
                publish=publish,
                on_held_out=on_held_out,
            )
        )
    return learnt


def learn(
    work: Work,
    study: Study,
    table: StudyTable,
    algorithm: str,
    progress: float,
    share: float,
    *,
    publish: bool = False,
    on_held_out: HeldOutListener | None = None,
) -> TrainedModel:
    """A model with its held-out evaluation, not yet stored. It takes this `share` of the run."""
    work.report(progress, Phrase("Learning"))
    learner = _learner(algorithm, study, table)
    predictor = predictor_of(learner.fit(table.frame, table.labels))
    held_out: list[pd.DataFrame] = []
    testing = Phrase("Testing on rows that the model has not seen")
    evaluation = (
        {}
        if table.is_formula
        else evaluate(
            learner,
            table.frame,
            table.labels,
            cohorts=table.cohorts,
            groups=table.groups,
            together=table.together,
            folds=study.folds,
            on_progress=_progress(work, progress + share / 4, progress + share, testing),
            on_held_out=held_out.append,
            spread=partial(share_out, work),
        )
    )
    if on_held_out and held_out:
        on_held_out(study, table, held_out[0])
    if study.forecasts_students and table.cohorts is not None:
        # Hindsight and retraining must not judge the model by these.
        evaluation["trained_cohorts"] = sorted({int(year) for year in table.cohorts.dropna()})
    shape, notes = profile(table.frame), _missing_notes(table, predictor.missing_report())
    if isinstance(predictor, Tree):
        notes = _repeat_notes(table, predictor.repeats) + notes
    return TrainedModel(
        **_facts(work, study, table, notes),
        algorithm=algorithm,
        classes=predictor.classes,
        class_counts=table.labels.value_counts()[predictor.classes].tolist(),
        predictor=predictor.to_json(),
        make_up="" if isinstance(predictor, Tree) else predictor.describe(),
        leaves=learner.get_n_leaves(),
        importances=list(predictor.importances().items()),
        evaluation=evaluation,
        headline=headline_of(evaluation),
        sweep=getattr(learner, "sweep_", None),
        rate_backtest=study.backtest_rates(table, held_out[0])
        if evaluation.get("method") == "backtest"
        else None,
        findings=study.findings(table, held_out[0]) if held_out else {},
        profile=shape,
        # Publishing measures it.
        drift=[] if publish else drift(shape, study.waiting_values(table.attributes)),
        caveat=table.caveat,
    )


def store(work: Work, lead: TrainedModel, earlier: Sequence[TrainedModel] = ()) -> None:
    lead.save()
    for model in earlier:
        model.lead = lead
        model.save()
    attributes = [each for model in (lead, *earlier) for each in model.attributes]
    if protected := list(dict.fromkeys(each["label"] for each in attributes if each["protected"])):
        audit(
            work.run.owner,
            gettext_noop("Trained on protected attributes"),
            Phrase("%(model)s: %(labels)s", model=lead.title, labels=protected),
        )


def compare_algorithms(
    work: Work, study_name: str, options: dict[str, Any], algorithms: list[str]
) -> None:
    work.report(0.05, Phrase("Gathering the records"))
    study = study_named(study_name, TrainingOptions(**options)).stages()[-1]
    table = usable_table(study)
    if table.is_formula:
        raise RefusalError(table.caveat)
    compared = compare(
        {name: _learner(name, study, table) for name in algorithms},
        table.frame,
        table.labels,
        cohorts=table.cohorts,
        together=table.together,
        on_progress=_progress(work, 0.1, 0.95, Phrase("Testing each algorithm on the same folds")),
        spread=partial(share_out, work),
    )
    with work.committing():
        comparison = Comparison.objects.create(
            **_facts(work, study, table, [table.caveat] * bool(table.caveat)),
            rows=len(table.labels),
            results=compared["results"],
        )
        work.result = {"comparison": comparison.pk}


def _learner(algorithm: str, study: Study, table: StudyTable) -> Any:
    # An attribute may have a weight and yet be left out, as one that is the same for all is.
    weights = {key: each for key, each in study.weights().items() if key in table.frame}
    options = replace(study.options, weights=weights)
    return make_learner(algorithm, **options.learner_parameters(algorithm))


def _progress(work: Work, start: float, end: float, step: str) -> Callable[[int, int], None]:
    return lambda done, total: work.report(start + (end - start) * done / total, step)


def _facts(work: Work, study: Study, table: StudyTable, more_notes: list[str]) -> dict[str, Any]:
    synthetic = study.options.table is None and is_synthetic()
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


def _repeat_notes(table: StudyTable, repeats: dict[str, str]) -> list[str]:
    labels = {attribute.key: attribute.label for attribute in table.attributes}
    return [
        Phrase(
            "%(label)s is left out: it repeats %(kept)s.", label=labels[dropped], kept=labels[kept]
        )
        for dropped, kept in repeats.items()
    ]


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
