"""Training with one Celery worker and with two: python -m benchmarks.workers [STUDENTS]

Each worker has one process, one thread and a folder of its own.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from tests.deployment import Deployment, production_settings
from tests.servers import Postgres, Redis

_WORKS: dict[str, list[tuple[str, dict[str, Any]]]] = {
    "an ensemble's folds": [("models/", {"algorithm": "ensemble"})],
    "a comparison's folds": [("comparisons/", {})],
    "two studies": [("models/", {}), ("models/", {"study": "graduation"})],
}


def _time(site: Deployment, requests: list[tuple[str, dict[str, Any]]]) -> tuple[float, int]:
    started = time.perf_counter()
    runs = [site.ended(run) for run in [site.api(*each) for each in requests]]
    if errors := [run["error"] for run in runs if run["state"] != "succeeded"]:
        raise RuntimeError(errors)
    return time.perf_counter() - started, sum(run["pieces_by_others"] for run in runs)


def main(students: str = "30000") -> None:
    with tempfile.TemporaryDirectory() as home, Postgres() as postgres, Redis() as redis:
        settings = production_settings(postgres.new_database(), redis.url)
        with Deployment(Path(home), **settings, OMP_NUM_THREADS="1") as site:
            site.run("make_demo", "--students", students)
            site.make_admin()
            site.start_services("web")
            for count, worker in enumerate(["worker", "worker 2"], 1):
                site.start_services(worker, options="--concurrency 1")
                # A worker's first run loads the learners.
                _time(site, [("models/", {"algorithm": "ensemble"})] * count)
                for name, requests in _WORKS.items():
                    seconds, helped = _time(site, requests)
                    print(
                        f"{count} at work, {name:22} {seconds:5.1f} s, {helped} folds by the other"
                    )


if __name__ == "__main__":
    main(*sys.argv[1:])
