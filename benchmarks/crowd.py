"""200 counsellors at work while a model trains: python -m benchmarks.crowd [NICENESS]

Run it with the settings of an installation on PostgreSQL that benchmarks.large_office has filled.
Each counsellor does something every ten seconds on average, through the compose file's gunicorn.
The training's niceness is 10 by default, which is about the CPU share of that file's worker.
"""

import json
import random
import subprocess
import sys
import threading
import time
from collections import defaultdict
from datetime import date
from typing import Any

import numpy as np
import requests

from benchmarks.harness import current_installation, signed_in_browser
from tests.deployment import Deployment

COUNSELLORS, SECONDS, PAUSE = 200, 90, 10
_SIGN_IN = f"""
import json
from django.test import Client
for account in Account.objects.filter(role="counsellor")[:{COUNSELLORS}]:
    (browser := Client()).force_login(account)
    students = list(account.caseload.values_list("pk", flat=True))
    print(json.dumps([browser.cookies["sessionid"].value, students]))
"""
_PAGES = [
    "/week/",
    "/week/",
    "/students/{}/",
    "/students/{}/offers/?panel",
    "/dashboard/",
    "/students/?q=li",
]


def _work(site: Deployment, session: str, students: list[int], times: dict[str, list[Any]]) -> None:
    dice, browser = random.Random(students[0]), signed_in_browser(session)
    browser.headers["Connection"] = "close"
    ends = time.monotonic() + SECONDS
    while time.monotonic() + (pause := dice.expovariate(1 / PAUSE)) < ends:
        time.sleep(pause)
        path = dice.choice([*_PAGES, "/students/{}/do/contact/"])
        posted = {"channel": "call", "on": str(date.today())} if "contact" in path else None
        started = time.perf_counter()
        try:
            status = browser.request(
                "POST" if posted else "GET",
                site.url + path.format(dice.choice(students)),
                data=posted,
                allow_redirects=False,
                timeout=30,
            ).status_code
        except requests.RequestException:
            status = 0
        times[path].append(
            (1000 * (time.perf_counter() - started), status != (302 if posted else 200))
        )


def main(niceness: str = "10") -> None:
    with current_installation() as site:
        people = [
            json.loads(line)
            for line in site.run("shell", "-v0", "-c", _SIGN_IN).stdout.splitlines()
        ]
        site.start_services("web")
        site.fetch(f"{site.url}/health/")
        times: dict[str, list[Any]] = defaultdict(list)
        crowd = [threading.Thread(target=_work, args=[site, *each, times]) for each in people]
        for each in crowd:
            each.start()
        training, trainings = ["nice", "-n", niceness, *site.command_line("train", "--publish")], 0
        while any(each.is_alive() for each in crowd):
            subprocess.run(training, env=site.environment, capture_output=True, check=True)
            trainings += 1
    print(
        f"{len(people)} counsellors for {SECONDS} s, with {trainings} trainings one after another"
    )
    for path, taken in {
        **times,
        "all": [each for of_one in times.values() for each in of_one],
    }.items():
        milliseconds, failed = np.array(taken).T
        median, slow = np.percentile(milliseconds, [50, 95])
        counts = f"{len(taken):5}, {failed.sum():.0f} failed"
        print(f"  {path:30} {counts}, median {median:.0f}, p95 {slow:.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
