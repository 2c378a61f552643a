"""The whole job on synthetic students: import, train, publish, read.

python -m benchmarks.whole_job [--students 5000 50000] [--database sqlite postgresql]
"""

import argparse
import json
import sys

from benchmarks.harness import DATABASES, fresh_installation, measure, measure_process, stopwatch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    options = parser.parse_args()
    for database in options.database:
        queries = [time_the_job(database, students) for students in options.students]
        grown = [page for page in queries[0] if queries[-1][page] > queries[0][page]]
        print(f"Pages with more queries at the larger size: {', '.join(grown) or 'none'}\n")


def time_the_job(database: str, students: int) -> dict[str, int]:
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
        site.kill("serve")

        pages = json.loads(measure_process(site, [sys.executable, "-m", "benchmarks.pages"]).output)
        for page, (milliseconds, count) in pages.items():
            print(f"  {page:44} {milliseconds:6.0f} ms {count:3} queries")
        return {page: count for page, (_, count) in pages.items()}


if __name__ == "__main__":
    main()
