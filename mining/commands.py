"""What the commands that train share: their options, and how they print a model."""

import json
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from gradcast.commands import GradcastCommand
from gradcast.errors import RefusalError
from mining.jobs import training_job
from mining.learners import LEARNER_NAMES
from mining.models import TrainedModel
from mining.options import SEARCH
from mining.verdict import verdict
from mining.wording import Wording

REPEATABLE: dict[str, Any] = {"action": "append", "default": [], "metavar": "ATTRIBUTE"}


def _weight(text: str) -> tuple[str, float]:
    key, _, number = text.rpartition("=")
    try:
        return key, float(number)
    except ValueError:
        raise ArgumentTypeError("write it as ATTRIBUTE=NUMBER") from None


class TrainingCommand(GradcastCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--algorithm", default="", help=f"{', '.join(LEARNER_NAMES)}; default: the study's")
        add("--json", action="store_true", dest="as_json", help="print the model as JSON")
        add("--leave-out", help="do not use this attribute", **REPEATABLE)
        add(
            "--allow-suspect", help="use it although it seems to give the answer away", **REPEATABLE
        )
        weights: dict[str, Any] = REPEATABLE | {"type": _weight, "metavar": "ATTRIBUTE=N"}
        add("--adjust", help="corr-id3's coefficient, from 0 to 1", **weights)
        add("--priority", help="priority-id3's priority", **weights)
        add("--weight", help="fuzzy-c45's weight; the others have 1", **weights)
        add("--search-adjustments", action="store_true", help="find corr-id3's coefficients")
        add("--adjust-for", default="", metavar="CLASS", help="search them for one class's sake")

    def train(self, given: dict[str, Any], **more: Any) -> TrainedModel:
        if given["adjust"] and given["search_adjustments"]:
            raise RefusalError("Give the coefficients, or search for them, but not both.")
        job = training_job(
            **{
                name: given[name]
                for name in ("algorithm", "leave_out", "allow_suspect", "adjust_for")
            },
            adjustments=SEARCH if given["search_adjustments"] else dict(given["adjust"]),
            priorities=dict(given["priority"]),
            weights=dict(given["weight"]),
            **more,
        )
        return TrainedModel.objects.get(pk=job.run_here(self.say).result["model"])

    def print_json(self, model: TrainedModel) -> None:
        from mining.api.models import ModelSerializer, tree_and_rules

        for warning in Wording(model).warnings:
            self.say(warning)
        described = ModelSerializer(model).data | tree_and_rules(model)
        self.stdout.write(json.dumps(described, ensure_ascii=False))

    def print_summary(self, model: TrainedModel) -> None:
        wording = Wording(model)
        size = f"It has {model.leaves:,} {'leaf' if model.leaves == 1 else 'leaves'}."
        lines = [
            f"{model} learnt from {model.rows:,} {wording.study.unit}. {model.make_up or size}",
            verdict(wording),
            *wording.warnings,
            *model.notes,
            *(
                f"{wording.labels[key]} is adjusted by {a:g}."
                for key, a in model.adjustments.items()
            ),
            *wording.differences,
            *(
                f"As of term {each['term']}: accuracy {each['accuracy']:.3f}, "
                f"AUC {each['auc']:.3f}, on {each['rows']:,} held-out students."
                for each in model.by_term()
            ),
        ]
        self.stdout.write("\n".join(filter(None, lines)))
