from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from gradcast.commands import read_file
from gradcast.errors import RefusalError
from gradcast.templatetags.display import percent
from mining.commands import TrainingCommand
from mining.models import TABLE_STUDY
from mining.studies.uploaded import receive_table
from mining.tree_export import as_outline, as_rules
from mining.wording import Wording


class Command(TrainingCommand):
    help = "Learn one column of any table from the others: the tree, its rules and its evaluation."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--target", required=True, metavar="COLUMN")
        parser.add_argument("--sheet", default="", help="the workbook's sheet to read")
        super().add_arguments(parser)

    def handle(self, *, file: Path, target: str, sheet: str, as_json: bool, **given: Any) -> None:
        name, data = read_file(file)
        upload = receive_table(file_name=name, data=data, sheet=sheet)
        try:
            model = self.train(given, study=TABLE_STUDY, table=upload.pk, target=target)
        except RefusalError:
            upload.delete()
            raise
        if as_json:
            self.print_json(model)
            return
        wording = Wording(model)
        if model.is_tree:
            self.stdout.write(f"{as_outline(wording)}\n{as_rules(wording)}\n")
        self.print_summary(model)
        for each, figures in wording.by_class(model.evaluation["per_class"]):
            shown = (
                f"{name} {percent(figures[name])}" for name in ("precision", "recall", "f1", "auc")
            )
            self.stdout.write(f"{each.name}: {figures['support']:,} rows, {', '.join(shown)}")
