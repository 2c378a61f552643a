"""Importing synthetic grades, beside django-import-export in bulk mode, in one run.

    python -m benchmarks.importing [--rows 500000] [--peer-rows 20000] [--database sqlite ...]

The peer needs the `benchmark` extra. Its rate is taken on fewer rows, into the same table.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import DATABASES, fresh_installation, measure, measure_process, stopwatch
from tests.deployment import Deployment

GRADES_EACH, COURSES = 40, 600


def synthetic_files(folder: Path, rows: int) -> tuple[Path, Path, Path]:
    """A roster, its grades, and the same grades with every tenth score changed."""
    random = np.random.default_rng(0)
    numbers = np.array([f"{n:010}" for n in range(-(-rows // GRADES_EACH))])
    roster = pd.DataFrame({"student_id": numbers, "name": "Synthetic", "cohort": 2027})
    first_course = random.integers(0, COURSES, len(numbers)).repeat(GRADES_EACH)
    nth = np.tile(np.arange(GRADES_EACH), len(numbers))
    course = (first_course + nth * 7) % COURSES
    grades = pd.DataFrame(
        {
            "student_id": numbers.repeat(GRADES_EACH),
            "course_code": [f"{each:08}" for each in course],
            "course_name": [f"Synthetic course {each}" for each in course],
            "course_type": np.array(["professional", "basic", "practical"])[course % 3],
            "term": [f"{2023 + each // 10}-{each % 2 + 1}" for each in nth],
            "teacher": [f"Teacher {each}" for each in random.integers(0, 900, len(course))],
            "credits": course % 4 + 1,
            "score": random.normal(76, 12, len(course)).clip(0, 99).round(1),
        }
    ).head(rows)
    grades = grades.sort_values(["term", "course_code"])  # As a registrar lists them.
    files = folder / "roster.csv", folder / "grades.csv", folder / "changed.csv"
    roster.to_csv(files[0], index=False)
    grades.to_csv(files[1], index=False)
    grades.assign(score=grades["score"] + (grades.index % 10 == 0)).to_csv(files[2], index=False)
    return files


def time_imports(site: Deployment, rows: int, peer_rows: int) -> None:
    roster, grades, changed = synthetic_files(site.home, rows)
    workbook = site.home / "grades.xlsx"
    site.run("import_records", "graduates", roster)

    def step(label: str, *command: object) -> float:
        result = measure(site, *command)
        print(f"  {label:44} {result}", flush=True)
        return result.seconds

    rate = rows / step("import CSV", "import_records", "grades", grades)
    step("import it again", "import_records", "grades", grades)
    step("import it with a tenth changed", "import_records", "grades", changed)
    step("undo that", "undo_import")
    step("export CSV", "export_records", "grades")
    step("export XLSX", "export_records", "grades", "--output", workbook)
    step("undo the first import", "undo_import", 2)
    step("import XLSX", "import_records", "grades", workbook)
    site.run("undo_import")

    site.make_admin()
    site.serve()
    with stopwatch("upload and preview, through the server"):
        source = site.upload("grades", grades, dry_run="true")
        assert site.ended(source["run"])["state"] == "succeeded"
    with stopwatch("apply, through the server"):
        run = site.api(f"imports/{source['id']}/apply/", {})["run"]
        assert site.ended(run)["state"] == "succeeded"
    with stopwatch("download CSV, through the server"):
        site.fetch("exports/grades/?file_type=csv")
    site.kill("serve")
    site.run("undo_import")

    command = [sys.executable, "-m", "benchmarks.import_peer", str(grades), str(peer_rows)]
    peer_rate = float(measure_process(site, command).output)
    print(f"  Gradcast {rate:,.0f} rows/s, the peer {peer_rate:,.0f}: {rate / peer_rate:.0f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--peer-rows", type=int, default=20_000)
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    options = parser.parse_args()
    for database in options.database:
        print(f"{database}, {options.rows:,} synthetic grades")
        with fresh_installation(database) as site:
            time_imports(site, options.rows, options.peer_rows)


if __name__ == "__main__":
    main()
