from argparse import ArgumentParser
from typing import Any

import pandas as pd

from gradcast.commands import GradcastCommand
from gradcast.errors import RefusalError
from gradcast.sheets.writing import Sheet, csv_chunks
from mining.models import DEFAULT_STUDY, TrainedModel
from mining.studies import study_named
from mining.wording import Wording


class Command(GradcastCommand):
    help = "Write the published forecasts as CSV on standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", default=DEFAULT_STUDY)

    def handle(self, *, study: str, **options: Any) -> None:
        if not study_named(study).forecasts_students:
            raise RefusalError(f"The study {study} forecasts no students.")
        forecasts = study_named(study).current_forecasts().order_by("student__number")
        # One query, and the model taken from it: a publish meanwhile cannot mix two models.
        rows = list(forecasts.values_list("model", "student__number", "predicted", "probabilities"))
        models = TrainedModel.objects.light()
        model = models.get(pk=rows[0][0]) if rows else models.published(study)
        if model is None:
            raise RefusalError("No model is published yet. Run: gradcast train --publish")
        wording = Wording(model)
        for warning in wording.warnings:
            self.say(warning)

        classes = wording.classes
        headers = ["student_id", "predicted", *(f"p:{each.code}" for each in classes)]
        cells = [
            [number, predicted, *(chances[each.index] for each in classes)]
            for _, number, predicted, chances in rows
        ]
        for chunk in csv_chunks(Sheet("forecasts", headers, [pd.DataFrame(cells, dtype=object)])):
            self.stdout.write(chunk, ending="")
