"""Job recommendations as people use them: python -m benchmarks.jobs_in_use [POSTINGS ...]

Synthetic postings are imported and indexed by the command, and then asked for over HTTP.
"""

import random
import sys
import time
from collections.abc import Iterable

import numpy as np

from benchmarks.harness import fresh_installation, measure
from benchmarks.job_scale import Market
from tests.deployment import Deployment

STUDENTS, ASKED = 5_000, 100
# Gives the demo's majors, courses and jobs the words of the synthetic market, and makes links.
_PREPARE = """
from benchmarks.job_scale import Market
from postings.links import renewed_link
from postings.usual_jobs import refresh_usual_jobs
market = Market("en")
for model in (Major, Course, Competition):
    for each, name in zip(model.objects.all(), dict.fromkeys(market.interests(99))):
        model.objects.filter(pk=each.pk).update(name=name)
for title in set(Outcome.objects.exclude(job_title="").values_list("job_title", flat=True)):
    Outcome.objects.filter(job_title=title).update(job_title=market.interests(1)[0])
refresh_usual_jobs(None)
for each in Student.objects.order_by("pk")[:100]:
    Wishes.objects.create(student=each, work=", ".join(market.interests(2)), cities="Wuhan")
    print(each.number, renewed_link(each).get_absolute_url())
"""


def _report(site: Deployment, what: str, paths: Iterable[str]) -> None:
    times = []
    for path in paths:
        started = time.perf_counter()
        site.fetch(path)
        times.append(1000 * (time.perf_counter() - started))
    first, *later = times
    median, slow = np.percentile(later, [50, 95])
    print(f"  {what:32} first {first:5.0f}, median {median:4.0f}, p95 {slow:4.0f} ms", flush=True)


def time_in_use(count: int) -> None:
    print(f"{count:,} synthetic postings and {STUDENTS:,} students on PostgreSQL")
    market, dice = Market("en"), random.Random(0)
    postings = market.postings(count).assign(
        employer=[f"Example {dice.randrange(count // 20 + 1)}" for _ in range(count)],
        city=dice.choices(["Beijing", "Wuhan", "Chengdu"], k=count),
        salary=[f"{n}k-{n + 4}k" for n in dice.choices(range(5, 20), k=count)],
    )
    with fresh_installation("postgresql") as site:
        site.run("make_demo", "--students", STUDENTS)
        postings.to_csv(file := site.home / "postings.csv", index=False)
        print(f"  import and index {measure(site, 'import_records', 'postings', file)}")
        indexing = "print(Run.objects.filter(job__contains='indexing').last().seconds)"
        print(
            f"  of which the index {float(site.run('shell', '-v0', '-c', indexing).stdout):.1f} s"
        )
        students = site.run("shell", "-v0", "-c", _PREPARE).stdout.split()
        site.make_admin()
        site.serve()
        keys = [each["id"] for each in site.api("postings/")["results"]]
        _report(site, "a student's top 20, API", (f"recommendations/{n}/" for n in students[::2]))
        _report(site, "their own page", (site.url + link for link in students[1::2]))
        searches = (each.replace(" ", "+") for each in market.interests(ASKED))
        _report(site, "a search, API", (f"postings/search/?q={each}" for each in searches))
        _report(site, "students for a posting, API", (f"postings/{k}/students/" for k in keys[:20]))
        _report(site, "100 postings, API", ["postings/"] * 20)


if __name__ == "__main__":
    for size in [int(each) for each in sys.argv[1:]] or [1_000, 100_000]:
        time_in_use(size)
