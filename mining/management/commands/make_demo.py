from argparse import ArgumentParser
from typing import Any

from gradcast.commands import GradcastCommand
from mining.demo.setup import DEMO_STUDENTS, fill_installation


class Command(GradcastCommand):
    help = "Fill an empty installation with synthetic records of five cohorts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--students", type=int, default=DEMO_STUDENTS)
        parser.add_argument("--seed", type=int, default=0)

    def handle(self, *, students: int, seed: int, **options: Any) -> None:
        fill_installation(students, seed, self.say)
        self.stdout.write(f"Made {students:,} synthetic students.")
