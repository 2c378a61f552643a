"""Training and publishing at the size of a province: python -m benchmarks.province [STUDENTS ...]

The students are the demo's, in one summary table, on PostgreSQL.
"""

import sys
from datetime import date

import pandas as pd

from benchmarks.harness import fresh_installation, measure
from mining.demo.records import synthetic_records

_AT_ONCE = 100_000


def _summaries(first: int, count: int) -> pd.DataFrame:
    records = synthetic_records(first, count, 1, date.today())
    means = records["grades"].pivot_table("score", "student_id", "course_type").round(1)
    outcomes = records["outcomes"].set_index("student_id")
    status = outcomes["employer_size"].map(
        {"large": "Large enterprise", "small": "Small or medium enterprise"}
    )
    status = status.mask(outcomes["employer_type"] == "31", "State-owned")
    kept = ["name", "gender", "major", "college", "cohort", "class_cadre", "english_level"]
    roster = records["graduates"].set_index("student_id")[kept]
    return roster.join(means.add_suffix("_grade")).assign(
        status=status.fillna(outcomes["destination"])
    )


def time_a_province(students: int) -> None:
    with fresh_installation("postgresql") as site:
        importing = 0.0
        for first in range(0, students, _AT_ONCE):
            _summaries(first, min(_AT_ONCE, students - first)).to_csv(
                file := site.home / "part.csv"
            )
            importing += measure(site, "import_records", "summary", file).seconds
        print(f"{students:,} synthetic students, imported in {importing:.0f} s")
        for command in (["train", "--publish"], ["forecast"]):
            print(f"  {' '.join(command):20} {measure(site, *command)}", flush=True)


if __name__ == "__main__":
    for size in [int(each) for each in sys.argv[1:]] or [100_000, 1_000_000]:
        time_a_province(size)
