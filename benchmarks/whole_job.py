"""The whole job on synthetic students: import, train, publish, read.

python -m benchmarks.whole_job [--students 5000 50000] [--database sqlite postgresql]
"""

import argparse

from benchmarks.harness import DATABASES, fresh_installation, measure, stopwatch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    options = parser.parse_args()
    for database in options.database:
        for students in options.students:
            time_the_job(database, students)


def time_the_job(database: str, students: int) -> None:
    print(f"{database}, {students:,} synthetic students")
    with fresh_installation(database) as site:
        for command in (
            ["make_demo", "--students", students],
            ["train", "--publish"],
            ["forecast"],
        ):
            print(f"  {' '.join(map(str, command)):44} {measure(site, *command)}", flush=True)

        site.make_admin()
        site.serve()
        for turn in ("first", "second"):
            with stopwatch(f"train and publish over the API, {turn} time"):
                assert site.ended(site.api("models/", {"publish": True}))["state"] == "succeeded"
        with stopwatch("pull every forecast over the API"):
            site.every("forecasts/")


if __name__ == "__main__":
    main()
