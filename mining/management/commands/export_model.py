from argparse import ArgumentParser
from typing import Any

from gradcast.commands import GradcastCommand
from gradcast.errors import RefusalError
from mining.models import TrainedModel
from mining.tree_export import EXPORTS, export_model


class Command(GradcastCommand):
    help = "Write a model on standard output: as rules (txt), SVG, DOT or JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", type=int, nargs="?", help="default: the newest model")
        parser.add_argument("--format", dest="file_type", choices=list(EXPORTS), default="txt")

    def handle(self, *, number: int | None, file_type: str, **options: Any) -> None:
        models = TrainedModel.objects.order_by("pk")
        model = (models.filter(lead=None) if number is None else models.filter(pk=number)).last()
        if model is None:
            raise RefusalError("There is no such model.")
        self.stdout.write(export_model(model, file_type), ending="")
