"""Prints each route's times in the current installation, which benchmarks.large_office filled."""

import html
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np

REPEATS = 20
# Files and documents, which have no limit here. Exports are timed in benchmarks.importing.
_NOT_PAGES = re.compile("export|-file|template|api:schema|together|workbook|sheet|-data")
_REPORTS = re.compile("report|placement|figure")
_LIST_VARIANTS = [
    *("page=999999", "cohort=all", "cohort=all&page=999999", "cohort=all&page=150"),
    *("q=wang+jun", "q=zzz", "q=a&cohort=all", "contact=long", "counsellor=0"),
]


def _addresses(browser: Any, student: Any) -> Iterator[tuple[str, str]]:
    from django.contrib import admin
    from django.urls import reverse

    from employment.models import Snapshot
    from tests.routes import routes

    snapshot, year = Snapshot.objects.get().pk, student.cohort_id
    more = {
        "week": _LIST_VARIANTS,
        "students": [*_LIST_VARIANTS, "cohort=all&page=1000", "cohort=all&page=1000&sort=name"],
        "dashboard": ["cohort=all", f"cohort={year - 1}"],
        "caseloads": ["cohort=all"],
        "employers": ["page=999999", "q=group+1", "alike"],
        "audit": ["page=999999", f"student_number={student.number}", "actor=nobody"],
        "approvals": ["page=999999"],
        "api:student-list": ["search=wang+jun", "search=zzz", "major=Major+60"],
        "postings": ["page=999999", "q=data+analyst", "closed"],
        "api:posting-search": ["q=data+analyst"],
        "api:forecast-list": ["min_risk=0.99", "major=Major+60"],
        "api:forecast-change-list": ["since=2000-01-01", "since=2999-01-01"],
    }
    for name, path in routes(student):
        if _NOT_PAGES.search(name):
            continue
        queries = more.get(name, [])
        if re.search("report [a-z]|placement", name):
            queries = [f"cohort={year}", f"cohort={year - 1}", f"snapshot={snapshot}"]
            queries += ["cohort=all"] * (not name.startswith("api"))
        yield from ((name, f"{path}?{query}".removesuffix("?")) for query in ["", *queries])
        if name.startswith("report "):
            links = re.findall(r'<td><a href="([^"]+)', browser.get(path).text)
            yield from (("students behind a figure", html.unescape(each)) for each in links[:1])
    for model in admin.site._registry:
        path = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        yield from (("admin", path + query) for query in ("", "?q=wang+jun"))


def _time(browser: Any, address: str) -> float | None:
    """The 95th percentile in milliseconds, after one request that may load code."""
    if browser.get(address).status_code != 200:
        return None
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        browser.get(address).getvalue()
        times.append(time.perf_counter() - started)
    return float(np.percentile(times, 95)) * 1000


def main(only: str) -> None:
    from django.test import Client

    from gradcast.models import Account
    from graduates.models import Student

    theirs = Student.objects.filter(counsellor__username="counsellor0")
    student = theirs.filter(submissions__isnull=False, forecasts__isnull=False)[0]
    for who in ("admin", "dean", "counsellor0"):
        browser = Client(SERVER_NAME="localhost", headers={"Accept-Encoding": "gzip"})
        reader = Client(SERVER_NAME="localhost")
        for each in (browser, reader):
            each.force_login(Account.objects.get(username=who))
        for name, address in _addresses(reader, student):
            is_wanted = re.search(only, f"{who} {address}")
            if is_wanted and (milliseconds := _time(browser, address)):
                limit = 300 if _REPORTS.search(name) else 100
                print(json.dumps([who, name, address, milliseconds, limit]), flush=True)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "gradcast.settings"
    import_module("gradcast.wsgi")  # Readies the process as a server does.
    main("".join(sys.argv[1:]))
