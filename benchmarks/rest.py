"""Forecast reads beside a plain ModelViewSet, on one gunicorn: python -m benchmarks.rest

Run it with the settings of an installation on PostgreSQL that benchmarks.large_office has filled.
"""

import random
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.harness import current_installation
from tests.deployment import Deployment

CLIENTS, ROUNDS, STUDENTS = 4, 5, 1_000
_TOKEN = "print(Account.objects.get(username='robot').issue_token())"


def requests_a_second(site: Deployment, paths: list[str], encoding: str) -> float:
    headers = {"Authorization": f"Token {site.token}", "Accept-Encoding": encoding}

    def ask(share: list[str]) -> None:
        connection = HTTPConnection("127.0.0.1", site.port)
        for path in share:
            connection.request("GET", path, headers=headers)
            answer = connection.getresponse()
            if not answer.read() or answer.status != 200:
                raise RuntimeError(f"{path} answered {answer.status}")

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(ask, [paths[each::CLIENTS] for each in range(CLIENTS)]))
    return len(paths) / (time.perf_counter() - started)


def every_page(site: Deployment, name: str) -> list[str]:
    addresses = [f"{site.url}/api/v1/{name}/"]
    while address := site.api(addresses[-1])["next"]:
        addresses.append(address)
    return [each.removeprefix(site.url) for each in addresses]


def peak_megabytes(site: Deployment) -> float:
    """Of the larger web process."""
    master = site.processes["web"].pid
    children = Path(f"/proc/{master}/task/{master}/children").read_text().split()
    states = [Path(f"/proc/{each}/status").read_text() for each in children]
    return max(int(re.findall(r"VmHWM:\s+(\d+)", each)[0]) for each in states) / 1024


def time_stream(site: Deployment) -> None:
    site.api("forecasts/")
    before, started = peak_megabytes(site), time.perf_counter()
    lines = site.fetch("forecasts/?stream=true").count(b"\n") - 2
    print(
        f"A stream of {lines:,} forecasts: {time.perf_counter() - started:.1f} s;"
        f" the web process grew from {before:.0f} to {peak_megabytes(site):.0f} MB"
    )


def main() -> None:
    settings = {"DJANGO_SETTINGS_MODULE": "benchmarks.rest_peer.settings"}
    with current_installation(**settings, GRADCAST_API_RATE="1000000") as site:
        site.token = site.run("shell", "-v0", "-c", _TOKEN).stdout.strip()
        site.start_services("web")
        time_stream(site)
        numbers = [each["student_id"] for each in site.every("forecasts/")]
        chosen = random.Random(0).choices(numbers, k=STUDENTS)
        names = "forecasts", "plain"
        works = {
            "pages of 100": [every_page(site, name) for name in names],
            "single students": [[f"/api/v1/{name}/{each}/" for each in chosen] for name in names],
        }
        print(f"Requests a second, the median of {ROUNDS} rounds: Gradcast, plain, ratio")
        for work, both in works.items():
            for encoding in ("identity", "gzip"):
                rounds = [
                    [requests_a_second(site, paths, encoding) for paths in both]
                    for _ in range(ROUNDS)
                ]
                ours, plain = map(statistics.median, zip(*rounds, strict=True))
                print(f"  {work:16} {encoding:9} {ours:6.0f} {plain:6.0f} {ours / plain:5.1f}")


if __name__ == "__main__":
    main()
