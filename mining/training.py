"""Training a study's model, with its held-out evaluation."""

from dataclasses import asdict
from typing import Any

from gradcast.audit import audit
from gradcast.installation import is_synthetic
from gradcast.runs.execution import Work
from mining.forecasting import make_published
from mining.learners import make_learner
from mining.learners.evaluation import evaluate
from mining.learners.tree import Tree
from mining.models import TrainedModel
from mining.studies import study_named
from mining.studies.base import Study, StudyTable
from mining.studies.usable import usable_part


def train(
    work: Work, study_name: str, algorithm: str, options: dict[str, Any], publish: bool
) -> None:
    work.report(0.05, "Gathering the records")
    table = _table(study_named(study_name), options)

    work.report(0.2, "Growing the tree")
    learner = make_learner(algorithm)
    tree = learner.fit(table.frame, table.labels).tree_

    def show_progress(done: int, total: int) -> None:
        work.report(0.3 + 0.5 * done / total, "Testing on students that the model has not seen")

    evaluation = evaluate(
        learner, table.frame, table.labels, cohorts=table.cohorts, on_progress=show_progress
    )

    work.report(0.85, "Storing the model and its forecasts" if publish else "Storing the model")
    with work.committing():
        model = TrainedModel.objects.create(
            study=study_name,
            algorithm=algorithm,
            options=options | {"shrinkage": float(learner.shrinkage_)},
            attributes=[asdict(attribute) for attribute in table.attributes],
            classes=tree.classes,
            class_counts=tree.counts[0].tolist(),
            tree=tree.to_json(),
            leaves=learner.get_n_leaves(),
            importances=list(tree.importances().items()),
            evaluation=evaluation,
            notes=_notes(table, tree),
            caveat=table.caveat,
            owner=work.run.owner,
        )
        if protected := [each.label for each in table.attributes if each.protected]:
            audit(
                work.run.owner,
                "Trained on protected attributes",
                f"{model}: {', '.join(protected)}",
            )
        if publish:
            make_published(model, work.run.owner)
        work.result = {"model": model.pk}


def _table(study: Study, options: dict[str, Any]) -> StudyTable:
    attributes = [
        each
        for each in study.attributes()
        if each.key not in options["leave_out"]
        and (not each.protected or each.key in options["allow_protected"])
    ]
    table = study.training_table(attributes)
    return usable_part(study, table, study.values(study.awaiting_forecast(), table.attributes))


def _notes(table: StudyTable, tree: Tree) -> list[str]:
    notes = [
        "It learnt from synthetic records, and says nothing of real students."
    ] * is_synthetic()
    labels = {attribute.key: attribute.label for attribute in table.attributes}
    for entry in tree.missing_report():
        label = labels[entry["attribute"]]
        if entry["dropped"]:
            notes.append(f"{label} is left out: {entry['dropped']}.")
        else:
            notes.append(
                f"{label} is missing for {entry['missing']:,} of {len(table.labels):,}. "
                "Nothing was filled in."
            )
    return notes + table.notes
