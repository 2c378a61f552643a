"""Every page, report, API list and feature of a large office, on both databases.

python -m benchmarks.routes [STUDENTS ...]
"""

import json
import statistics
import sys

from benchmarks.harness import DATABASES, fresh_installation, measure_process


def main(sizes: list[int]) -> None:
    for students in sizes:
        for database in DATABASES:
            with fresh_installation(database) as site:
                python = [sys.executable, "-m"]
                measure_process(site, [*python, "benchmarks.large_office", str(students)])
                for study in ("graduation", "curriculum"):
                    command = [*python, "benchmarks.study_tables", study]
                    print(measure_process(site, command).output.strip())
                lines = measure_process(site, [*python, "benchmarks.route_times"]).output
                features = measure_process(site, [*python, "benchmarks.feature_times"]).output
            print(f"{students:,} students on {database}: seconds")
            for title, interface, seconds in map(json.loads, features.splitlines()):
                print(f"  {seconds:6.2f} {title} ({interface})")
            print(f"{students:,} students on {database}: 95th percentiles in ms")
            report([json.loads(line) for line in lines.splitlines()])


def report(timed: list[list]) -> None:
    for who, _, address, milliseconds, limit in timed:
        print(
            f"  {milliseconds:6.0f} {'!' if milliseconds > limit else ' '} {who:12} {address[:90]}"
        )
    for limit, what in ((100, "pages and API lists"), (300, "reports")):
        times = [each[3] for each in timed if each[4] == limit]
        print(
            f"  {len(times)} {what}: median {statistics.median(times):.0f}, worst {max(times):.0f},"
            f" {sum(each > limit for each in times)} over {limit}",
            flush=True,
        )


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [10_000, 100_000])
