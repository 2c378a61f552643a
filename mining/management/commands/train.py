import json
from argparse import ArgumentParser
from typing import Any

from gradcast.commands import GradcastCommand
from mining.jobs import training_job
from mining.models import DEFAULT_ALGORITHM, DEFAULT_STUDY, TrainedModel
from mining.wording import Wording, verdict


class Command(GradcastCommand):
    help = "Train a model and test it on students that it has not seen."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--study", default=DEFAULT_STUDY)
        add("--algorithm", default=DEFAULT_ALGORITHM)
        add("--publish", action="store_true", help="forecast every student whose outcome is open")
        add("--json", action="store_true", dest="as_json", help="print the model as JSON")
        repeatable: dict[str, Any] = {"action": "append", "default": [], "metavar": "ATTRIBUTE"}
        add("--leave-out", help="do not use this attribute", **repeatable)
        add("--allow-protected", help="use this protected attribute; it is logged", **repeatable)

    def handle(self, *, as_json: bool, **options: Any) -> None:
        chosen = ["study", "algorithm", "publish", "leave_out", "allow_protected"]
        run = training_job(**{name: options[name] for name in chosen}).run_here(self.say)
        model = TrainedModel.objects.get(pk=run.result["model"])
        warning = Wording(model).warnings
        if as_json:
            from mining.api.models import ModelSerializer

            for line in warning:
                self.say(line)
            self.stdout.write(json.dumps(ModelSerializer(model).data, ensure_ascii=False, indent=2))
            return
        made = model.forecasts.count()
        lines = [
            f"{model} learnt from {model.rows:,} students and has {model.leaves:,} "
            f"{'leaf' if model.leaves == 1 else 'leaves'}.",
            verdict(model),
            *warning,
            *model.notes,
            f"Published, with {made:,} forecasts." if model.is_published else "Not published.",
        ]
        self.stdout.write("\n".join(lines))
