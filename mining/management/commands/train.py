from argparse import ArgumentParser
from typing import Any

from mining.commands import REPEATABLE, TrainingCommand
from mining.models import DEFAULT_STUDY, Forecast


class Command(TrainingCommand):
    help = "Train a model and test it on students that it has not seen."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--study", default=DEFAULT_STUDY)
        add("--publish", action="store_true", help="forecast every student whose outcome is open")
        add("--allow-protected", help="use this protected attribute; it is logged", **REPEATABLE)
        add(
            "--add",
            help="add a course or course group",
            action="append",
            default=[],
            metavar="NAME",
        )
        add("--bands", action="store_true", help="use bands in place of numbers")
        add(
            "--term", type=int, default=0, help="for graduation: the last term to train a model for"
        )
        super().add_arguments(parser)

    def handle(self, *, as_json: bool, **given: Any) -> None:
        own = ("study", "publish", "allow_protected", "add", "bands", "term")
        model = self.train(given, **{name: given[name] for name in own})
        if as_json:
            self.print_json(model)
            return
        self.print_summary(model)
        made = Forecast.objects.filter(model__in=model.family()).count()
        self.stdout.write(
            f"Published, with {made:,} forecasts." if model.is_published else "Not published."
        )
